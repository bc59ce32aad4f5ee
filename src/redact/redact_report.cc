#include "redact/redact_report.h"

#include "redact/redact.h"

namespace inquest {

void redactReport(Report& report) {
  const auto redactAll = [](auto&... texts) { ((texts = redactSecrets(texts)), ...); };
  Verdict& verdict = report.verdict;
  redactAll(verdict.summary, verdict.explanation, report.run.image);
  if (verdict.exception) redactAll(verdict.exception->message, verdict.exception->frame, verdict.exception->traceback);
  if (report.run.checkpoint) redactAll(report.run.checkpoint->path);
  for (TimelineEntry& entry : report.timeline) redactAll(entry.text);
  for (Finding& finding : report.findings) redactAll(finding.summary);
  for (Note& note : report.ruledOut) redactAll(note.text);
  for (Note& note : report.advisories) redactAll(note.text, note.why);
  for (TriageStep& step : report.steps) redactAll(step.detail);
  for (Gap& gap : report.gaps) redactAll(gap.why);
  for (Action& action : report.actions) redactAll(action.why, action.command);
}

}  // namespace inquest
