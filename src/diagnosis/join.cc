#include "diagnosis/join.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

bool isOfOneGpu(const NodeFault& fault) {
  const Cause cause = fault.cause();
  const bool isGpuCause = cause <= Cause::kGpuUnhealthy || cause == Cause::kKernelFault || cause == Cause::kDeviceError;
  return isGpuCause && fault.rule->family != CodeFamily::kSxid &&
         (fault.device.known() || fault.cause() != Cause::kGpuLink);
}

/// The symptom is one rank's own GPU failing it.
bool isLocalSymptom(const Event& symptom) {
  return symptom.cause() == Cause::kDeviceError || symptom.cause() == Cause::kKernelFault ||
         symptom.cause() == Cause::kGpuOom || symptom.cause() == Cause::kDeviceAccess ||
         symptom.cause() <= Cause::kGpuUnhealthy;
}

bool isWait(Cause cause) {
  return cause == Cause::kInsufficientGpu || cause == Cause::kClaimUnallocatable || cause == Cause::kQueued;
}

bool keepsWaiting(Cause fault, bool isOfGpuSoftware, Cause wait) {
  if (wait == Cause::kQueued) return isOfGpuSoftware || fault == Cause::kNodeConfig || fault == Cause::kInsufficientGpu;
  // The plugin waits for the toolkit.
  return isOfGpuSoftware || (wait == Cause::kInsufficientGpu && fault == Cause::kContainerRuntime);
}

bool fits(const NodeFault& fault, const Event& symptom) {
  if (fault.cause() == symptom.cause()) return true;
  const bool isGpuFault = fault.cause() <= Cause::kGpuUnhealthy;
  if (symptom.cause() <= Cause::kGpuUnhealthy) return isGpuFault;
  const bool isOfGpuSoftware = fault.cause() == Cause::kDriverMismatch || fault.cause() == Cause::kDriverMissing ||
                               fault.cause() == Cause::kFabricManager ||
                               (fault.cause() == Cause::kDevicePlugin && !isLocalSymptom(symptom));
  if (symptom.kind == Kind::kVague && isLocalSymptom(symptom)) {
    return isGpuFault || isOfGpuSoftware ||
           (fault.cause() == Cause::kKernelFault && symptom.cause() == Cause::kDeviceError);
  }
  if (isWait(symptom.cause())) return keepsWaiting(fault.cause(), isOfGpuSoftware, symptom.cause());
  // Kubernetes evicts the pods of a node that has been silent for five minutes.
  if (symptom.rule->id == "kubernetes.node_taint") return fault.cause() == Cause::kNodeLost;
  // A cloud node that never came up, or was taken back, did not fail.
  if (symptom.cause() == Cause::kNodeLost)
    return fault.cause() == Cause::kInsufficientGpu || fault.cause() == Cause::kPreempted ||
           fault.cause() == Cause::kHostHardware;
  if (symptom.cause() == Cause::kDevicePlugin || symptom.cause() == Cause::kContainerRuntime) {
    return isOfGpuSoftware || (isGpuFault && (symptom.kind == Kind::kVague || symptom.cause() == Cause::kDevicePlugin));
  }
  if (fault.cause() == Cause::kStorageFull)
    return symptom.cause() == Cause::kStorageIo || symptom.cause() == Cause::kNoEvidence;
  if (symptom.cause() == Cause::kNoEvidence && (isOfGpuSoftware || fault.cause() == Cause::kKernelFault)) return true;
  const bool saysNothing = domainOf(symptom.cause()) == Domain::kUndetermined ||
                           (symptom.kind == Kind::kVague && symptom.cause() == Cause::kNetworkConfig);
  if (!saysNothing) return false;
  return symptom.cause() == Cause::kKilled
             ? fault.cause() == Cause::kHostOom || (fault.needsRepair() && fault.kind == Kind::kSpecific)
             : fault.cause() == Cause::kHostOom || fault.cause() == Cause::kStorageIo ||
                   domainOf(fault.cause()) == Domain::kHardware;
}

void lowerTo(Link& link, Confidence confidence) { link.confidence = std::max(link.confidence, confidence); }

/// The node that the fault is taken to be on; sets `whyNot` if that is none of the run's.
std::string checkNode(const NodeFault& fault, const Attempt& attempt, Link& link) {
  const auto& nodes = attempt.placements.nodes();
  for (const HeldDevice& held : attempt.held) {
    if (fault.isRunsOwn || (!held.device.uuid.empty() && held.device.uuid == fault.device.uuid))
      return fault.isRunsOwn ? fault.who.node : held.node;
  }
  if (fault.who.node.empty()) {
    if (nodes.size() > 1) {
      link.whyNot = fmt::format("{} names no node, and the run had several", fault.log->source);
      return {};
    }
    link.assumption = fmt::format("{} names no node, and is taken to be from the run's", fault.log->source);
    return nodes.empty() ? "" : *nodes.begin();
  }
  if (nodes.empty()) {
    if (attempt.records.members.empty() ||
        attempt.records.members.front().workload->scheduler != Scheduler::kKubernetes)
      link.assumption = fmt::format("The job's output names no node, and {} is taken to be the run's", fault.who.node);
    lowerTo(link, Confidence::kLikely);
  } else if (!attempt.placements.hasNode(fault.who.node)) {
    link.whyNot = "the run is not known to have used this node";
  }
  return fault.who.node;
}

void checkDevice(const NodeFault& fault, const std::string& node, const std::vector<Allocation>& allocation,
                 Link& link) {
  size_t others = 0;
  size_t incomparable = 0;
  for (const Allocation& place : allocation) {
    if (!sameHost(place.node, node)) continue;
    for (const Device& device : place.devices) {
      const auto same = sameDevice(device, fault.device);
      if (same.value_or(false)) return;
      ++(same ? others : incomparable);
    }
  }
  if (others > 0 && incomparable == 0) link.whyNot = "the run did not hold this GPU";
  lowerTo(link, fault.device.known() ? Confidence::kLikely : Confidence::kPossible);
}

void checkTime(const NodeFault& fault, const Attempt& attempt, const Event& symptom, Link& link) {
  using std::chrono::minutes;
  const auto failed = symptom.time ? symptom.time : attempt.end;
  if (attempt.wasLookedAt && fault.seen->rule->id == "kubernetes.device_unhealthy") return;
  if (!fault.time || !failed) {
    if (fault.beforeReboot) link.whyNot = "the node has restarted since";
    if (fault.age > std::chrono::hours(24) && !fault.needsRepair())
      link.whyNot = "its log goes on for " + formatSpan(fault.age);
    lowerTo(link, link.confidence == Confidence::kConfirmed ? Confidence::kLikely : Confidence::kPossible);
    return;
  }
  constexpr int64_t kLongestTimeout = int64_t{1000} * 86400 * 30;
  const auto waited = std::chrono::milliseconds(
      std::clamp<int64_t>(parseInteger(fieldOf(symptom.seen->fields, "timeout_ms")).value_or(0), 0, kLongestTimeout));
  const Instant stopped = std::min(*failed - waited, attempt.progressTime.value_or(*failed));
  const bool unrepairedAtStart = fault.needsRepair() && !fault.beforeReboot && attempt.progress.advance == 0;
  if (*fault.time > *failed + minutes(5)) {
    if (!fault.seen->isSighting) link.whyNot = formatSpan(*fault.time - *failed) + " after the failure";
    lowerTo(link, Confidence::kLikely);
  } else if (*fault.time < stopped - minutes(10)) {
    if (!unrepairedAtStart)
      link.whyNot = formatSpan(stopped - *fault.time) + (fault.beforeReboot ? " and a reboot earlier" : " earlier");
    lowerTo(link, Confidence::kLikely);
  }
}

}  // namespace

Link placeFault(const NodeFault& fault, const std::vector<Allocation>& allocation, const Attempt& attempt) {
  Link link;
  link.node = checkNode(fault, attempt, link);
  if (link.whyNot.empty() && isOfOneGpu(fault) && !fault.isRunsOwn) checkDevice(fault, link.node, allocation, link);
  return link;
}

Link linkFault(const NodeFault& fault, const std::vector<Allocation>& allocation, const Attempt& attempt,
               const FirstCause& failure, const Blame& blame) {
  const Event& symptom = failure.symptom != nullptr ? *failure.symptom : *failure.event;
  Link link = placeFault(fault, allocation, attempt);
  const std::string& node = link.node;
  if (link.whyNot.empty()) checkTime(fault, attempt, symptom, link);
  if (!link.whyNot.empty()) return link;
  link.touchesRun = true;
  const bool isElsewhere = (!blame.node.empty() && !node.empty() && !sameHost(blame.node, node)) ||
                           (isOfOneGpu(fault) && !sameDevice(blame.device, fault.device).value_or(true));
  if (!fits(fault, symptom)) {
    link.whyNot = "it does not account for this error";
  } else if (isElsewhere && (isLocalSymptom(symptom) || symptom.kind == Kind::kCrash)) {
    link.whyNot = "the rank that failed was elsewhere";
  }
  // Anyone can print an Xid.
  if (fault.log == symptom.log || fault.log->isContainers()) lowerTo(link, Confidence::kLikely);
  return link;
}

}  // namespace inquest
