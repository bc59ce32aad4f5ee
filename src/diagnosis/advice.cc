#include "diagnosis/advice.h"

#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/gpu_memory_advice.h"

namespace inquest {
namespace {

Fields factsOf(const Report& report, const Event& event) {
  Fields facts = event.seen->fields;
  const Verdict& verdict = report.verdict;
  // The line's own rank and node may be a victim's.
  facts["rank"] = verdict.rank ? std::to_string(*verdict.rank) : "";
  facts["node"] = verdict.node;
  facts["pci"] = verdict.device.pci;
  facts["uuid"] = verdict.device.uuid;
  facts["pod"] = verdict.pod;
  if (!report.run.space.empty()) facts["namespace"] = report.run.space;
  facts["job"] = report.run.scheduler ? report.run.id : fieldOf(facts, "job");
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string targetOf(ActionKind kind, const Report& report) {
  if (kind == ActionKind::kReset && !report.verdict.device.pci.empty()) return report.verdict.device.pci;
  return kind >= ActionKind::kExclude ? report.verdict.node : report.run.id;
}

bool hasAction(const Report& report, ActionKind kind) {
  return std::ranges::find(report.actions, kind, &Action::kind) != report.actions.end();
}

void addItems(Report& report, const std::vector<Advice>& items, const Fields& facts,
              std::optional<ActionKind> only = {}) {
  for (const Advice& item : items) {
    if ((item.scheduler && item.scheduler != report.run.scheduler) || (only && item.kind != only)) continue;
    if (item.kind == ActionKind::kResubmit && hasAction(report, item.kind)) continue;
    const auto text = fillTemplate(item.text, facts, Quoting::kNone);
    const auto command = fillTemplate(item.command, facts, Quoting::kShell);
    if (text && command) report.actions.push_back({item.kind, targetOf(item.kind, report), *text, *command});
  }
}

void mentionCheckpoint(Report& report) {
  const auto& checkpoint = report.run.checkpoint;
  if (!checkpoint) return;
  std::string which = checkpoint->step ? "at step " + withThousands(*checkpoint->step) : checkpoint->path;
  if (checkpoint->step && !checkpoint->path.empty()) which += " (" + checkpoint->path + ")";
  if (which.empty()) which = fmt::format("saved at {}:{}", checkpoint->at.source, checkpoint->at.line);
  const auto resubmit = std::ranges::find(report.actions, ActionKind::kResubmit, &Action::kind);
  if (resubmit != report.actions.end()) {
    resubmit->why += ", from the checkpoint " + which;
  } else {
    report.actions.push_back({ActionKind::kResubmit, report.run.id, "Then resume from the checkpoint " + which, {}});
  }
}

}  // namespace

void addAdvice(Report& report, const Rule& rule, const Event& event, const RuleSet& rules) {
  const Fields facts = factsOf(report, event);
  const CauseGuide& guide = rules.guide(rule.cause);
  report.verdict.explanation = rule.explanation;
  const auto& exception = event.seen->exception;
  const auto memory = rule.cause == Cause::kGpuOom && !rule.fromSite
                          ? adviseOnGpuMemory(exception ? exception->message : event.seen->text)
                          : std::nullopt;
  if (memory) {
    report.verdict.explanation = memory->finding;
    report.actions.push_back(memory->action);
    report.actions.back().target = report.run.id;
  } else {
    addItems(report, rule.advice, facts);
  }
  if (report.actions.empty()) {
    addItems(report, guide.advice, facts);
  } else if (domainOf(rule.cause) == Domain::kHardware && !rule.fromSite) {
    // Whatever repairs the fault, the run must first get away from it.
    if (!hasAction(report, ActionKind::kExclude) && rule.remedy.value_or(Remedy::kReset) >= Remedy::kReset) {
      const auto repairs = std::exchange(report.actions, {});
      addItems(report, guide.advice, facts, ActionKind::kExclude);
      report.actions.insert(report.actions.end(), repairs.begin(), repairs.end());
    }
    addItems(report, guide.advice, facts, ActionKind::kResubmit);
  }
  if (report.run.state == RunState::kUnknown)
    std::erase_if(report.actions, [](const Action& action) { return action.kind == ActionKind::kResubmit; });
  mentionCheckpoint(report);
  if (rule.cause <= Cause::kGpuUnhealthy && report.verdict.confidence == Confidence::kConfirmed &&
      rule.remedy >= Remedy::kReset) {
    report.actions.push_back(
        {ActionKind::kRepair,
         report.verdict.node,
         "For a replacement, open a case with the vendor: `--bundle case.tar.gz --anonymize` saves this evidence",
         {}});
  }
}

}  // namespace inquest
