#include "diagnosis/unschedulable.h"

#include <map>

#include "base/cursor.h"

namespace inquest {
namespace {

/// In the order in which the scheduler applies them.
enum class Filter : uint8_t { kPlacement, kDeadNode, kGpu, kMemory, kCpu, kVolume, kPeers, kClaims };

Filter filterOf(std::string_view reason) {
  if (containsAny(reason, {"allocate all claims", "resourceclaim", "resource claim"})) return Filter::kClaims;
  if (containsAny(reason, {"pod affinity", "anti-affinity", "topology spread"})) return Filter::kPeers;
  if (containsAny(reason, {"volume", "Volume"})) return Filter::kVolume;
  if (contains(reason, "Insufficient")) {
    if (containsAny(reason, {"gpu", "tpu", "mig-", "neuron", "gaudi"})) return Filter::kGpu;
    return containsAny(reason, {"memory", "hugepages"}) ? Filter::kMemory : Filter::kCpu;
  }
  if (contains(reason, "Too many pods")) return Filter::kCpu;
  return contains(reason, "node.kubernetes.io/unreachable") ? Filter::kDeadNode : Filter::kPlacement;
}

}  // namespace

std::string_view ruleForUnschedulable(std::string_view message) {
  constexpr std::string_view kLead = " nodes are available";
  message = message.substr(0, message.find("preemption:"));
  const size_t lead = std::min(message.find(kLead), message.size());
  int total = 0;
  Cursor(baseName(message.substr(0, lead))).takeNumber(total);
  std::map<Filter, int64_t> counts;
  std::string_view list = message.substr(std::min(lead + kLead.size() + 1, message.size()));
  while (!list.empty()) {
    // A comma also stands inside a reason: "had taint {a: b}, that the pod didn't tolerate".
    size_t end = list.find(", ");
    while (end != std::string_view::npos && (end + 2 == list.size() || !isDigit(list[end + 2])))
      end = list.find(", ", end + 1);
    Cursor reason(trim(list.substr(0, end)));
    int64_t count = total;
    reason.takeNumber(count, 1, 9);
    counts[filterOf(reason.rest())] += count;
    list.remove_prefix(end == std::string_view::npos ? list.size() : end + 2);
  }
  if (counts.contains(Filter::kClaims)) return "kubernetes.unschedulable.claims";
  if (counts.contains(Filter::kPeers)) return "kubernetes.unschedulable.peers";
  if (counts.contains(Filter::kVolume)) return "kubernetes.unschedulable.volume";
  // One node can lack several resources. If fewer lack GPUs than were weighed, some node has them, and lacks another.
  const int64_t weighed = total - counts[Filter::kPlacement] - counts[Filter::kDeadNode];
  const int64_t lackingOther = std::max(counts[Filter::kMemory], counts[Filter::kCpu]);
  if (counts[Filter::kGpu] > 0 && (counts[Filter::kGpu] >= weighed || lackingOther == 0))
    return "kubernetes.unschedulable.gpu";
  if (lackingOther > 0)
    return counts[Filter::kMemory] == lackingOther ? "kubernetes.unschedulable.memory" : "kubernetes.unschedulable.cpu";
  return counts[Filter::kDeadNode] > 0 ? "kubernetes.unschedulable.dead_node" : kUnschedulableRule;
}

}  // namespace inquest
