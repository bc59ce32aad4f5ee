#include <fmt/format.h>

#include "base/text.h"
#include "readers/look/look.h"

namespace inquest {
namespace {

std::string_view ruleForDaemon(const std::string& role) {
  if (role == "driver") return "kubernetes.driver_pod_down";
  if (role == "toolkit") return "kubernetes.toolkit_pod_down";
  return isOneOf(role, {"device_plugin", "dra_driver"}) ? "kubernetes.plugin_pod_down" : "kubernetes.operator_pod_down";
}

void readLookProbe(const JsonDocument& document, const Json& probe, Notes& notes) {
  const auto add = [&](std::string_view rule, std::string_view key, std::string text) {
    notes.addFault(rule, {document.lineOf(key, "\"probes\""), std::move(text), {}, textAt(probe, "node")});
  };
  notes.log().hasKernelLines |= textAt(probe, "kernel_log") == "true";
  const std::string tool = textAt(probe, "nvidia_smi");
  if (tool == "hung") add("probe.no_answer", "nvidia_smi", "nvidia-smi gave no answer in 20 s");
  if (tool == "failed") add("probe.tool_failed", "nvidia_smi", "nvidia-smi failed");
  if (tool == "absent") add("probe.no_tool", "nvidia_smi", "nvidia-smi is not on the node");
  if (tool == "answered" && textAt(probe, "persistence_daemon") == "stopped")
    add("check.no_persistence", "persistence_daemon", "nvidia-persistenced is not running");
  if (const std::string problem = textAt(probe, "gpu_problem"); !problem.empty())
    add(problem.starts_with("UnexpectedAdmissionError") ? "probe.gpu_refused" : "probe.gpu_container", "gpu_problem",
        problem);
}

bool isOfGpuOrDriver(Cause cause) {
  return cause <= Cause::kGpuUnhealthy || cause == Cause::kDriverMismatch || cause == Cause::kDriverMissing ||
         cause == Cause::kFabricManager;
}

}  // namespace

void readLookNodes(const JsonDocument& document, Notes& notes) {
  const Json& value = document.value;
  for (const std::string& node : textsAt(value, "nodes_without_gpus")) {
    notes.addFault(
        "kubernetes.no_devices",
        {document.lineOf(node, "nodes_without_gpus"), node + " is labelled as a GPU node, and offers none", {}, node});
  }
  for (const Json& daemon : itemsAt(value, "daemons")) {
    const std::string pod = textAt(daemon, "pod");
    if (textAt(daemon, "trouble").empty()) continue;
    Observation& seen =
        notes.addFault(ruleForDaemon(textAt(daemon, "role")),
                       {document.lineOf(pod, "\"daemons\""), fmt::format("{} is {}", pod, textAt(daemon, "trouble")),
                        parseTime(textAt(value, "time")), textAt(daemon, "node")});
    seen.isSighting = true;
    seen.fields = {{"daemon", pod}, {"daemon_namespace", textAt(daemon, "namespace")}};
  }
  for (const Json& probe : itemsAt(value, "probes")) readLookProbe(document, probe, notes);
}

void confineToNode(Log& log) {
  for (const Segment& segment : log.segments) {
    std::ranges::copy_if(segment.observations, std::back_inserter(log.ofNode), [](const Observation& seen) {
      return seen.rule->kind <= Kind::kVague && seen.severity != Severity::kWarning &&
             isOfGpuOrDriver(seen.rule->cause);
    });
  }
  // A daemon that is well has got over its own errors. What it said of a device may still hold.
  if (log.writer == Writer::kWellDaemon) {
    std::erase_if(log.ofNode, [](const Observation& seen) {
      return seen.rule->role() == Role::kCause && domainOf(seen.rule->cause) == Domain::kPlatform;
    });
  }
  for (Observation& seen : log.ofNode) seen.who.node = log.owner.node;
  log.segments = {Segment()};
  log.workloads.clear();
}

}  // namespace inquest
