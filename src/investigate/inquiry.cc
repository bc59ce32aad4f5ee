#include "investigate/inquiry.h"

#include "base/text.h"
#include "readers/recorded/progress_series.h"
#include "readers/source_name.h"
#include "report/json_report.h"

namespace inquest {

JsonObject startLook(Instant now, const Settings& settings) {
  return {{"schema", kLookSchema},
          {"time", formatRfc3339(now)},
          {"stall_after_seconds", std::chrono::ceil<std::chrono::seconds>(settings.stallAfter).count()},
          {"wait_after_seconds", std::chrono::ceil<std::chrono::seconds>(settings.waitAfter).count()},
          {"steps", JsonArray()}};
}

Inquiry::Inquiry(const Investigator& investigator, Instant now)
    : look(startLook(now, investigator.request().settings)), investigator_(investigator) {
  gathered_.now = now;
  gathered_.runId = "";
}

void Inquiry::add(BundledFile file) {
  if (!sources_.insert(file.source).second) return;
  investigator_.read(file, gathered_.evidence);
  if (progressLog_.empty() && logNamed(file.source).writer == Writer::kContainer && showsSteps(file.text))
    progressLog_ = file.text;
  if (investigator_.keeps()) gathered_.kept.push_back(std::move(file));
}

void Inquiry::addObjects(std::string source, std::span<const Json> objects) {
  if (objects.empty()) return;
  const JsonObject list{{"apiVersion", "v1"}, {"kind", "List"}, {"items", JsonArray(objects.begin(), objects.end())}};
  add({.source = std::move(source), .text = formatJson(list), .author = "scheduler", .isCollected = true});
}

void Inquiry::addGaps(std::span<const Gap> gaps) {
  std::vector<Gap>& known = gathered_.evidence.gaps;
  for (const Gap& gap : gaps) {
    if (std::ranges::find(known, gap.what, &Gap::what) == known.end()) known.push_back(gap);
  }
}

void Inquiry::addStep(const TriageStep& step) { look["steps"].as_array().push_back(stepAsJson(step)); }

BundledFile Inquiry::onlyKnownLines(BundledFile file, Instant from) const {
  Evidence evidence;
  investigator_.read(file, evidence);
  std::set<uint64_t> known;
  for (const Log& log : evidence.logs) {
    for (const Observation& seen : log.ofNode) known.insert({seen.line, seen.lastLine});
  }
  const auto lines = split(file.text, '\n');
  std::string kept;
  for (const uint64_t number : known) {
    const std::string_view line = number - 1 < lines.size() ? lines[number - 1] : "";
    if (instantAt(Json(line.substr(0, line.find(' '))), "") >= from) kept.append(line).append("\n");
  }
  file.text = std::move(kept);
  return file;
}

BundledFile Inquiry::lookAsFile() const {
  return {.source = std::string(kLookFile), .text = formatJson(look), .author = "scheduler", .isCollected = true};
}

const Report& Inquiry::judge() {
  gathered_.runId = textAt(look["run"], "id");
  investigator_.read(lookAsFile(), gathered_.evidence);
  report_ = std::move(investigator_.judge(gathered_).reports.front());
  gathered_.evidence.logs.pop_back();
  return report_;
}

Investigation Inquiry::conclude() {
  gathered_.runId = textAt(look["run"], "id");
  add(lookAsFile());
  return investigator_.conclude(std::move(gathered_));
}

}  // namespace inquest
