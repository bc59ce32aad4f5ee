#include "fleet/precedents.h"

#include <set>

namespace inquest {
namespace {

std::string_view deviceToBlame(const PastAttempt& failure) {
  return failure.suspectDevice.empty() && failure.devices.size() == 1 ? failure.devices.front().uuid
                                                                      : failure.suspectDevice;
}

/// No fault of a machine or a platform accounts for it.
bool mayBeCode(const PastAttempt& failure) {
  return failure.cause && domainOf(*failure.cause) >= Domain::kApplication && failure.cause != Cause::kNoEvidence;
}

}  // namespace

Precedents precedentsOf(const PastAttempt& failure, std::span<const PastAttempt> past) {
  std::set<std::string_view> onDevice;
  std::set<std::string_view> onNode;
  std::set<std::string_view> otherNodes;
  std::vector<const PastAttempt*> alike;
  for (const PastAttempt& other : past) {
    if (!other.failed() || other.recipe.empty() || other.end > failure.end ||
        other.end < failure.end - kPrecedentsWindow)
      continue;
    if (failure.mayBeHardware() && other.mayBeHardware() && other.recipe != failure.recipe) {
      if (!deviceToBlame(other).empty() && deviceToBlame(other) == deviceToBlame(failure))
        onDevice.insert(other.recipe);
      if (!other.nodeToBlame().empty() && other.nodeToBlame() == failure.nodeToBlame()) onNode.insert(other.recipe);
    }
    if (mayBeCode(failure) && other.recipe == failure.recipe && other.team == failure.team &&
        other.cause == failure.cause && other.signature == failure.signature && !other.nodes.empty() &&
        !failure.nodes.empty() && std::ranges::find_first_of(other.nodes, failure.nodes) == other.nodes.end())
      alike.push_back(&other);
  }
  // One bad node could be in all of those attempts, so only those that share none count.
  size_t apart = 0;
  for (const PastAttempt* other : alike) {
    if (std::ranges::any_of(other->nodes, [&](const std::string& node) { return otherNodes.contains(node); })) continue;
    otherNodes.insert(other->nodes.begin(), other->nodes.end());
    ++apart;
  }
  const bool isOfDevice = !onDevice.empty();
  const int64_t others = std::ssize(isOfDevice ? onDevice : onNode);
  return {isOfDevice ? "GPU" : "node", others == 0 ? 0 : others + 1, apart < 2 ? 0 : std::ssize(otherNodes)};
}

}  // namespace inquest
