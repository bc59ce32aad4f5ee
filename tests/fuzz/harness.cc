#include "fuzz/harness.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/text.h"
#include "diagnosis/diagnose.h"
#include "diagnosis/node_health.h"
#include "redact/redact_report.h"
#include "remedy/attempt_facts.h"
#include "remedy/recovery.h"
#include "report/charts.h"
#include "report/health_report.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/run_figures.h"
#include "report/text_report.h"
#include "rules/builtin_rules.h"

namespace inquest::fuzz {
namespace {

struct ScratchFolder {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("inquest-fuzz-" + std::to_string(getpid()));

  void clear() const {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  ~ScratchFolder() { clear(); }
};

void requirePrintable(const std::string& text) {
  require(printable(text, /*keepLineFeeds=*/true) == text, "a terminal acts on nothing in rendered text");
}

}  // namespace

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "ERROR: broken promise: " << promise << '\n';
  std::abort();
}

std::vector<CollectedFile> filesIn(std::string_view input) {
  std::vector<CollectedFile> files;
  while (!input.empty()) {
    const std::string_view line = input.substr(0, std::min(input.find('\n'), input.size()) + 1);
    input.remove_prefix(line.size());
    if (line.size() > 9 && line.starts_with("==> ") && line.ends_with(" <==\n")) {
      // The line feed before a name is not the file's, so that a file can hold any bytes.
      if (!files.empty() && !files.back().text.empty()) files.back().text.pop_back();
      files.push_back({std::string(line.substr(4, line.size() - 9)), {}});
    } else {
      if (files.empty()) files.push_back({"job.log", {}});
      files.back().text += line;
    }
  }
  return files;
}

std::string textOfFile(std::span<const CollectedFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &CollectedFile::source);
  return found == files.end() ? "" : found->text;
}

std::string folderWith(std::span<const CollectedFile> files) {
  constexpr size_t kLongestName = 200;
  constexpr CharSet kOfNames = CharSet::alnumAnd("/._-:");
  static const ScratchFolder folder;
  folder.clear();
  std::filesystem::create_directory(folder.path);
  for (const auto& [name, text] : files) {
    if (name.size() > kLongestName || name.starts_with('/') || contains(name, "..") ||
        !std::ranges::all_of(name, [&](char c) { return kOfNames.has(c); }))
      continue;
    std::error_code ignored;
    std::filesystem::create_directories((folder.path / name).parent_path(), ignored);
    std::ofstream(folder.path / name, std::ios::binary) << text;
  }
  return folder.path;
}

const ArtifactReader& builtinReader() {
  static const RuleSet rules(builtinRules());
  static const ArtifactReader reader(rules, 1);
  return reader;
}

void checkRendering(Report report) {
  redactReport(report);
  requirePrintable(reportAsText(report, {.width = 80, .verbose = true}));
  requirePrintable(reportAsMarkdown(report, /*verbose=*/false));
  const Json json = parseJson(formatJson(reportAsJson(report)));
  require(json.is_object(), "a report is valid JSON");
  const AttemptFacts facts = factsOfReport(json);
  judgeRecovery(facts, facts);
}

void checkDiagnosis(const Evidence& evidence, const RuleSet& rules) {
  constexpr size_t kMostRendered = 2;
  if (evidence.logs.empty()) return;
  std::vector<Report> reports;
  for (const RunLogs& run : sortIntoRuns(evidence.logs)) {
    reports.push_back(diagnose(run, rules, {kNow, TimeZone(), std::nullopt}));
    if (reports.size() <= kMostRendered) checkRendering(reports.back());
  }
  require(!reports.empty(), "any evidence gives a report");
  if (reports.size() == 1) return;
  requirePrintable(reportsAsText(reports, evidence.gaps, {}));
  requirePrintable(reportsAsMarkdown(reports, evidence.gaps));
}

void checkFiles(std::span<const CollectedFile> files) {
  Evidence evidence;
  for (const auto& [name, text] : files) builtinReader().read({name, std::make_unique<MemoryStream>(text)}, evidence);
  checkDiagnosis(evidence);
  for (const Log& log : evidence.logs) {
    if (!log.usage) continue;
    figuresOf(*log.usage);
    usageAsCharts(*log.usage, {});
  }
  if (const Json snapshot = parseJson(textOfFile(files, "snapshot.json")); snapshot.is_object()) {
    const NodeHealth health = gradeNode(evidence, snapshot, builtinReader().scanner().rules());
    requirePrintable(healthAsText(health, {}));
    healthAsJson(health);
    baselineAsYaml(snapshot);
  }
}

}  // namespace inquest::fuzz
