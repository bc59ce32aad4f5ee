#include "diagnosis/node_report.h"

#include <fmt/format.h>

#include "diagnosis/advice.h"
#include "diagnosis/join.h"
#include "diagnosis/timeline.h"
#include "diagnosis/wording.h"

namespace inquest {
namespace {

void takeOverVerdict(Verdict& verdict, const NodeFault& fault) {
  verdict.cause = fault.cause();
  verdict.title = fault.rule->title;
  verdict.rule = fault.rule->id;
  verdict.at = fault.at();
  if (fault.time) verdict.time = fault.time;
}

bool isDeviceFault(const NodeFault& fault) { return fault.cause() <= Cause::kGpuUnhealthy; }

/// Moves the blame to the fault's node and device, and to the rank that held it.
void relocate(Report& report, const NodeFault& fault, const Attempt& attempt) {
  Verdict& verdict = report.verdict;
  if (!fault.who.node.empty() && !sameHost(verdict.node, fault.who.node)) {
    if (!verdict.node.empty()) {
      verdict.rank.reset();
      verdict.ranks.clear();
      verdict.device = {};
    }
    verdict.node = fault.who.node;
  }
  if (!fault.device.known() || fault.rule->family == CodeFamily::kSxid) return;
  if (!sameDevice(verdict.device, fault.device).value_or(false)) verdict.device = {};
  verdict.device.fillFrom(fault.device);
  for (const Allocation& place : report.allocation) {
    if (!verdict.node.empty() && !sameHost(place.node, verdict.node)) continue;
    for (const Device& device : place.devices) {
      if (sameDevice(device, fault.device).value_or(false)) verdict.device.fillFrom(device);
    }
    for (const int rank : place.ranks) {
      if (fault.device.pci.empty() || attempt.placements.deviceOf(rank).pci != fault.device.pci) continue;
      verdict.rank = rank;
      verdict.ranks = {rank};
      verdict.node = place.node;
    }
  }
}

}  // namespace

void addFaultNote(std::vector<Note>& notes, const NodeFault& fault, std::string why) {
  const std::string place =
      fault.who.node + (fault.who.node.empty() || fault.device.pci.empty() ? "" : " ") + fault.device.pci;
  const std::string text = fault.rule->title + (place.empty() ? "" : " on " + place);
  if (notes.size() < kLongestList && std::ranges::find(notes, text, &Note::text) == notes.end()) {
    notes.push_back({text, std::move(why), fault.who.node, fault.device, fault.at()});
  }
}

void addNodeWarnings(Report& report, const NodeEvidence& node) {
  for (const NodeFault& warning : node.warnings) {
    if (warning.rule->advisory && warning.stands()) addFaultNote(report.advisories, warning, warning.rule->explanation);
  }
}

bool outlived(const Attempt& attempt, const NodeFault& fault) {
  if (fault.isRunsOwn) return false;
  if (attempt.progressLog == fault.log) return attempt.progress.line > fault.seen->lastLine;
  if (attempt.progress.advance == 0) return false;
  // Nothing ties a fault of unknown time to a run that shows no failure.
  return !fault.time || !attempt.progressTime ||
         std::chrono::abs(*attempt.progressTime - *fault.time) > std::chrono::minutes(10);
}

void reportOnNode(Report& report, const NodeEvidence& node, bool besideJobOutput, const RuleSet& rules) {
  const NodeFault& gravest = node.faults.front();
  Verdict& verdict = report.verdict;
  takeOverVerdict(verdict, gravest);
  verdict.summary = faultSummary(gravest);
  verdict.node = gravest.who.node;
  verdict.device = gravest.device;
  const bool statesTheFact =
      gravest.kind == Kind::kSpecific && (gravest.rule->confirms || domainOf(gravest.cause()) == Domain::kHardware);
  verdict.confidence =
      statesTheFact && !besideJobOutput && !gravest.log->isContainers() ? Confidence::kConfirmed : Confidence::kLikely;
  if (gravest.kind == Kind::kVague || gravest.beforeReboot) verdict.confidence = Confidence::kPossible;
  for (TimelineEntry& entry : timelineOf(node)) report.timeline.push_back(std::move(entry));
  for (const NodeFault& fault : node.faults) {
    if (isDeviceFault(fault) && !fault.beforeReboot) report.deviceHealth = DeviceHealth::kUnhealthy;
    const bool isListed = std::ranges::any_of(report.findings, [&](const Finding& finding) {
      const bool samePlace = finding.node == fault.who.node && sameDevice(finding.device, fault.device).value_or(true);
      return samePlace && (finding.cause == fault.cause() || fault.role() == Role::kConsequence);
    });
    if (isListed || report.findings.size() == kLongestList) continue;
    report.findings.push_back({fault.cause(), fault.rule->title, fault.who.node, fault.device, fault.at()});
  }
  addAdvice(report, *gravest.rule, gravest, rules);
}

const NodeFault* joinNodeEvidence(Report& report, const NodeEvidence& node, const Attempt& attempt,
                                  const FirstCause& failure, const Blame& blame) {
  const NodeFault* joined = nullptr;
  Link joinedBy;
  for (const NodeFault& fault : node.faults) {
    Link link = linkFault(fault, report.allocation, attempt, failure, blame);
    if (link.touchesRun && isDeviceFault(fault)) report.deviceHealth = DeviceHealth::kUnhealthy;
    if (!link.whyNot.empty()) {
      const bool stillStands = link.touchesRun && domainOf(fault.cause()) == Domain::kHardware;
      if (fault.role() == Role::kCause)
        addFaultNote(stillStands ? report.advisories : report.ruledOut, fault, std::move(link.whyNot));
    } else if (joined == nullptr || (fault.cause() == joined->cause() && fault.kind == joined->kind &&
                                     fault.isRunsOwn && link.confidence < joinedBy.confidence)) {
      joined = &fault;
      joinedBy = std::move(link);
    }
  }
  if (joined == nullptr) return nullptr;

  Verdict& verdict = report.verdict;
  // A look includes only the nodes on which the waiting pod would fit.
  const bool keepsItWaiting = attempt.wasLookedAt && domainOf(verdict.cause) == Domain::kScheduling;
  const bool jobSaysMore = failure.event->kind == Kind::kSpecific && !keepsItWaiting &&
                           (joined->kind != Kind::kSpecific ||
                            (domainOf(verdict.cause) != Domain::kHardware && joined->cause() == verdict.cause));
  if (!jobSaysMore) takeOverVerdict(verdict, *joined);
  verdict.confidence = joined->cause() == failure.event->cause() ? std::min(verdict.confidence, joinedBy.confidence)
                                                                 : joinedBy.confidence;
  if (domainOf(verdict.cause) == Domain::kUndetermined) verdict.confidence = Confidence::kPossible;
  verdict.summary += " " + faultSummary(*joined);
  relocate(report, *joined, attempt);
  if (verdict.node.empty()) verdict.node = joinedBy.node;
  if (!joinedBy.assumption.empty()) report.assumptions.push_back(joinedBy.assumption);
  const auto firstError =
      std::ranges::find_if(report.timeline, [](const TimelineEntry& entry) { return entry.role != Role::kContext; });
  report.timeline.insert(firstError, entryOf(*joined))->role = Role::kCause;
  // What else was said of the same device, such as the driver's own verdict on it.
  for (const NodeFault& other : node.faults) {
    const bool corroborates = other.log != joined->log && sameHost(other.who.node, joined->who.node) &&
                              sameDevice(other.device, joined->device).value_or(false);
    if (!corroborates || report.timeline.size() >= kLongestList ||
        !linkFault(other, report.allocation, attempt, failure, blame).touchesRun)
      continue;
    report.timeline.push_back(entryOf(other));
    report.timeline.back().role = Role::kContext;
  }
  return jobSaysMore ? nullptr : joined;
}

}  // namespace inquest
