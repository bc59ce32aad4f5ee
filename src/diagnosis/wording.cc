#include "diagnosis/wording.h"

#include <fmt/format.h>

#include "base/text.h"
#include "rules/rule_set.h"
#include "rules/xid_line.h"

namespace inquest {
namespace {

constexpr size_t kLongestGist = 200;

std::string runName(const Run& run) {
  if (run.id.empty()) return "The run";
  return (run.scheduler && run.scheduler != Scheduler::kKubernetes ? "Job " : "Run ") + run.id;
}

std::string sentence(std::string text) {
  if (!text.empty() && isLower(text.front())) text.front() = static_cast<char>(text.front() - 'a' + 'A');
  return text.ends_with('.') || text.ends_with("…") || text.ends_with('!') ? text : text + '.';
}

std::string placeOf(const Blame& blame) {
  constexpr size_t kMostRanksListed = 3;
  std::string place = blame.rank ? fmt::format("rank {}", *blame.rank) : "";
  if (!blame.node.empty()) place += (place.empty() ? "a process on " : " on ") + blame.node;
  if (blame.rank && blame.ranks.size() > 1) {
    std::vector<int> others = blame.ranks;
    std::erase(others, *blame.rank);
    place += others.size() > kMostRanksListed
                 ? fmt::format(", like {} others,", withThousands(std::ssize(others)))
                 : fmt::format(", like {} {},", others.size() == 1 ? "rank" : "ranks", asRanges(others));
  }
  return place;
}

std::string waitOf(const Event& event) {
  const Fields& fields = event.seen->fields;
  if (event.kind == Kind::kLostPeer) return "ranks lost a peer";
  std::string text = "ranks waited";
  const auto milliseconds = parseInteger(fieldOf(fields, "timeout_ms"));
  const auto seconds = milliseconds ? *milliseconds / 1000 : parseInteger(fieldOf(fields, "timeout_s"));
  if (seconds >= 0 && seconds < INT32_MAX) text += " " + formatSpan(std::chrono::seconds(*seconds));
  text += fields.contains("op") ? " in " + fieldOf(fields, "op") : " for one another";
  if (fields.contains("seq")) text += " number " + fieldOf(fields, "seq");
  return text;
}

std::string whatHappened(const FirstCause& cause, const Blame& blame) {
  const Event& event = *cause.event;
  if (event.rule->id == kRecordedStallRule) return gistOf(event);
  if (event.isComplaintAboutPeers()) {
    if (blame.inference.empty()) return waitOf(event) + ", and the log does not show which rank is to blame";
    return fmt::format("{}; {}{}", waitOf(event), blame.inference,
                       blame.node.empty() || blame.ranks.empty() ? "" : " (on " + blame.node + ")");
  }
  const std::string place = placeOf(blame);
  const auto& exception = event.seen->exception;
  if (event.isUnknownException()) {
    return fmt::format("{} raised {}{}", place.empty() ? "it" : place, gistOf(event),
                       exception->frame.empty() ? "" : ", at " + exception->frame);
  }
  if (event.cause() == Cause::kNoEvidence)
    return fmt::format("{} failed, and the log does not say why", place.empty() ? "a process" : place);
  const bool isOwnWord = event.kind != Kind::kCrash && !event.rule->scheduler && !event.rule->detector &&
                         !event.seen->fields.contains("peer_node");
  if (event.rule->scheduler == Scheduler::kKubernetes) {
    return fmt::format("Kubernetes says{}: {}", blame.pod.empty() ? "" : " of pod " + blame.pod, gistOf(event));
  }
  if (place.empty()) return (event.rule->scheduler ? "the scheduler says: " : "the log says: ") + gistOf(event);
  return fmt::format("{} {}: {}", place, isOwnWord ? "reported" : "failed first", gistOf(event));
}

}  // namespace

std::string nameOf(const Subject& who) {
  if (who.rank) return fmt::format("rank {}", *who.rank);
  if (!who.node.empty()) return who.node;
  if (!who.pod.empty()) return who.pod;
  if (who.localRank) return fmt::format("local rank {}", *who.localRank);
  return who.task ? fmt::format("task {}", *who.task) : "";
}

std::string gistOf(const Event& event) {
  std::string_view text = event.seen->text;
  if (const auto xid = parseXidLine(text)) {
    return shortened(fmt::format("{} {}: {}", xid->family == CodeFamily::kXid ? "Xid" : "SXid", xid->code, xid->detail),
                     kLongestGist);
  }
  for (const std::string_view lead : {"terminated with exception: ", "NCCL WARN ", "what(): ", "/gloo/transport/"}) {
    const size_t found = text.find(lead);
    if (found == std::string_view::npos) continue;
    text.remove_prefix(found + lead.size());
    if (lead.starts_with('/') && contains(text, "] ")) text.remove_prefix(text.find("] ") + 2);
  }
  // What follows the first full sentence is mostly boilerplate.
  constexpr size_t kShortestSentence = 40;
  for (size_t end = text.find(". ", kShortestSentence); end != std::string_view::npos && event.role() != Role::kContext;
       end = text.find(". ", end + 1)) {
    if (isAlnum(text[end - 1]) && end + 2 < text.size() && isUpper(text[end + 2]) && !event.isUnknownException())
      return shortened(text.substr(0, end), kLongestGist);
  }
  return shortened(trim(text), kLongestGist);
}

std::string failureSummary(const Run& run, const FirstCause& cause, const Blame& blame) {
  std::string text = runName(run);
  if (run.state == RunState::kPending) {
    text += " had not started";
  } else if (cause.isStall()) {
    text += " seems to have stalled";
  } else if (cause.event->rule->id == kRecordedStallRule) {
    text += " stalled";
  } else if (run.state == RunState::kRunning) {
    text += " still runs, but went wrong";
  } else {
    text += cause.event->kind == Kind::kEnding ? " was ended" : " failed";
  }
  if (cause.event->time)
    text += fmt::format(" on {} at {} UTC", formatDate(*cause.event->time), formatClock(*cause.event->time));
  if (run.lastStep) text += fmt::format("{} after step {}", cause.event->time ? "," : "", withThousands(*run.lastStep));
  if (run.lastStep && run.stepsEpoch) text += fmt::format(" of epoch {:g}", *run.stepsEpoch);
  return text + ". " + sentence(whatHappened(cause, blame));
}

std::string healthySummary(const Run& run, bool hasKernelLines) {
  const std::string step = run.lastStep ? " at step " + withThousands(*run.lastStep) : "";
  if (run.state == RunState::kSucceeded)
    return fmt::format("{} finished{}, and nothing that it logged stopped it.", runName(run), step);
  if (run.state == RunState::kRunning)
    return fmt::format("{} is running{}, and nothing in the evidence has failed.", runName(run), step);
  if (run.state == RunState::kPending) return runName(run) + " has not started, and the evidence does not say why.";
  if (hasKernelLines && !run.lastStep) return "The evidence on the node shows no fault.";
  return fmt::format(
      "Nothing in the log failed. It stops{} without saying how the run ended: it may still be running, or have been "
      "killed from outside.",
      step);
}

std::string faultSummary(const NodeFault& fault) {
  const bool isKernels = fault.seen->rule->log == LogType::kKernel && !fault.log->isDocument;
  std::string text = isKernels ? "The kernel" : "The evidence";
  if (!fault.who.node.empty()) text += (isKernels ? " of " : " on ") + fault.who.node;
  text += isKernels ? " reported" : " shows";
  if (!fault.device.pci.empty()) text += " for " + fault.device.pci;
  if (fault.time) text += fmt::format(" on {} at {} UTC", formatDate(*fault.time), formatClock(*fault.time));
  return sentence(text + ": " + gistOf(fault)) + (fault.beforeReboot ? " The node has restarted since." : "");
}

std::string whyRuledOut(const Event& event) {
  switch (event.standing) {
    case Standing::kMild: return "only a warning";
    case Standing::kStale: return "the log goes on without failing";
    case Standing::kAfterFinish: return "training had finished";
    case Standing::kPerhapsSurvived:
    case Standing::kSurvived:
    case Standing::kStands: break;
  }
  return "the run went on after it";
}

}  // namespace inquest
