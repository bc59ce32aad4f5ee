#include "remedy/attempt_facts.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "readers/recorded/usage_document.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

std::string nameOfDevice(const Json& device, const std::string& node) {
  if (!textAt(device, "uuid").empty()) return textAt(device, "uuid");
  if (!textAt(device, "pci").empty()) return fmt::format("{}/{}", node, textAt(device, "pci"));
  if (textAt(device, "dra.device").empty()) return {};
  return fmt::format("{}/{}/{}", textAt(device, "dra.driver"), textAt(device, "dra.pool"),
                     textAt(device, "dra.device"));
}

/// FNV-1a, which must stay the same since the result is stored. Words with digits are ranks, sizes and addresses.
std::string hashOfWording(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (const std::string_view word : split(text, ' ')) {
    for (const char c : std::ranges::any_of(word, isDigit) ? "" : word)
      hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3U;
  }
  return fmt::format("{:016x}", hash);
}

std::string symptomOf(const Json& report) {
  for (const Json& entry : itemsAt(report, "timeline")) {
    const std::string source = textAt(entry, "source");
    const bool isPlatforms = source.ends_with(".json") ||
                             startsWithAny(baseName(source), {"sacct", "scontrol", "kernel", "dmesg"}) ||
                             source.starts_with("nodes/");
    if (textAt(entry, "role") != "context" && !isPlatforms) return hashOfWording(textAt(entry, "text"));
  }
  return {};
}

}  // namespace

bool isLaterAttempt(const AttemptFacts& later, const AttemptFacts& earlier) {
  return later.number > earlier.number || (earlier.end && later.start > earlier.end);
}

bool spendsRetryBudget(const AttemptFacts& failed, const Lineage& lineage) {
  if (!isDisruption(failed.cause)) return true;
  return failed.cause != Cause::kPreempted && lineage.failed && failed.lastStep <= lineage.failed->lastStep;
}

AttemptFacts factsOfReport(const Json& report) {
  AttemptFacts facts{.id = textAt(report, "run.id"),
                     .number = smallNumberAt(report, "run.attempt"),
                     .state = enumNamed<RunState>(textAt(report, "run.state")).value_or(RunState::kUnknown),
                     .cause = enumNamed<Cause>(textAt(report, "verdict.cause")).value_or(Cause::kNoEvidence),
                     .isConfirmed = textAt(report, "verdict.confidence") == "confirmed",
                     .rule = textAt(report, "verdict.rule"),
                     .symptom = symptomOf(report),
                     .firstStep = integerAt(report, "run.first_step"),
                     .lastStep = integerAt(report, "run.last_step"),
                     .hasCheckpoint = valueAt(report, "run.checkpoint").is_object(),
                     .checkpointStep = integerAt(report, "run.checkpoint.step"),
                     .stepSeconds = numberAt(report, "run.step_seconds"),
                     .start = instantAt(report, "run.start"),
                     .end = instantAt(report, "run.end")};
  std::set<std::string> nodes;
  std::set<std::string> devices;
  for (const Json& place : itemsAt(report, "allocation")) {
    nodes.insert(textAt(place, "node"));
    for (const Json& device : itemsAt(place, "devices")) devices.insert(nameOfDevice(device, textAt(place, "node")));
  }
  nodes.erase("");
  devices.erase("");
  facts.nodes.assign(nodes.begin(), nodes.end());
  facts.devices.assign(devices.begin(), devices.end());
  // A bare CUDA error blames nothing, but a retry elsewhere is what tells a device from a program.
  if (isMachineFault(facts.cause) || facts.cause == Cause::kDeviceError) {
    facts.suspectNode = textAt(report, "verdict.node");
    if (facts.suspectNode.empty() && nodes.size() == 1) facts.suspectNode = *nodes.begin();
    facts.suspectDevice = nameOfDevice(valueAt(report, "verdict.device"), facts.suspectNode);
  }
  return facts;
}

}  // namespace inquest
