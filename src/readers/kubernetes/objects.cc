#include "readers/kubernetes/objects.h"

#include "base/text.h"
#include "readers/kubernetes/kubernetes_readers.h"

namespace inquest {
namespace {

/// The items of a list from the API have no kind, and neither has a pasted fragment.
std::string kindOf(const Json& object) {
  if (std::string kind = textAt(object, "kind"); !kind.empty()) return kind;
  const auto hasAny = [&](std::initializer_list<std::string_view> paths) {
    return std::ranges::any_of(paths, [&](std::string_view path) { return !valueAt(object, path).is_null(); });
  };
  if (hasAny({"involvedObject", "regarding"})) return "Event";
  if (hasAny({"spec.pool"})) return "ResourceSlice";
  if (hasAny({"spec.deviceSelector"})) return "DeviceTaintRule";
  if (hasAny({"spec.devices.requests", "status.allocation"})) return "ResourceClaim";
  if (hasAny({"status.allocatable", "status.nodeInfo"})) return "Node";
  if (hasAny({"spec.accessModes"})) return "PersistentVolumeClaim";
  if (hasAny({"spec.containers", "status.containerStatuses", "status.phase"})) return "Pod";
  return hasAny({"status.conditions"}) ? "Job" : "";
}

}  // namespace

Statement statementOf(const JsonDocument& document, const Json& part, std::string_view timeKey) {
  const std::string reason = textAt(part, "reason");
  std::string message = textAt(part, "message");
  if (message.empty()) message = textAt(part, "note");
  std::ranges::replace(message, '\n', ' ');
  return {document.lineOf(message.empty() ? reason : message),
          reason + (reason.empty() || message.empty() ? "" : ": ") + message,
          parseTime(textAt(part, timeKey)),
          {}};
}

bool isAcceleratorResource(std::string_view name) {
  return startsWithAny(name, {"nvidia.com/gpu", "nvidia.com/mig-", "amd.com/gpu", "google.com/tpu"});
}

bool readKubernetesObject(const JsonDocument& document, Notes& notes) {
  const Json& watched = valueAt(document.value, "object");
  const JsonDocument object{watched.is_object() ? watched : document.value, document.text, document.firstLine};
  const std::string kind = kindOf(object.value);
  using Reader = void (*)(const JsonDocument&, Notes&);
  constexpr auto kReaders =
      std::to_array<std::pair<std::string_view, Reader>>({{"Pod", readPod},
                                                          {"Event", readEvent},
                                                          {"Node", readNode},
                                                          {"ClusterQueue", readClusterQueue},
                                                          {"NodePool", readNodePool},
                                                          {"PersistentVolumeClaim", readVolumeClaim},
                                                          {"ResourceClaim", readResourceClaim},
                                                          {"ResourceSlice", readResourceSlice},
                                                          {"DeviceTaintRule", readDeviceTaintRule}});
  if (const auto* reader = std::ranges::find(kReaders, kind, &std::pair<std::string_view, Reader>::first);
      reader != kReaders.end()) {
    reader->second(object, notes);
  } else if (kind == "Status") {
    // An answer of the API in place of the object that was asked for.
    Workload& refused = notes.addWorkload(Scheduler::kKubernetes, {}, document.firstLine);
    if (!notes.addEventIfKnown(refused, statementOf(object, object.value, ""))) {
      notes.log().workloads.pop_back();
      notes.addGap(document.firstLine, "the API answered: " + shortened(textAt(object.value, "message"), 300));
    }
  } else if (!kind.empty()) {
    readOwner(object, notes);
  }
  return !kind.empty() && (!textAt(object.value, "apiVersion").empty() || textAt(object.value, "kind").empty() ||
                           valueAt(object.value, "metadata").is_object());
}

}  // namespace inquest
