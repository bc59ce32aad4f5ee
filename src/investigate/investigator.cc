#include "investigate/investigator.h"

#include <set>

#include "diagnosis/diagnose.h"
#include "investigate/scrub.h"
#include "investigate/site_rules.h"
#include "os/machine.h"
#include "redact/redact_report.h"

namespace inquest {
namespace {

/// Beyond this the sequential reader is the limit, and each thread only adds memory.
constexpr size_t kMostThreads = 8;

/// A bundle with no evidence yet: the settings of this machine and moment.
Bundle freshSettings() {
  Bundle bundle;
  bundle.now = currentTime();
  const TimeZone local = localTimeZone();
  bundle.zoneName = local.name;
  bundle.zoneOffsetMinutes =
      static_cast<int>(std::chrono::round<std::chrono::minutes>(bundle.now - local.instantOf(bundle.now)).count());
  return bundle;
}

/// The request's own settings go over a bundle's.
Result<ClockSettings> settle(const Request& request, bool isStored, Bundle& bundle) {
  if (!request.modelRevision.empty()) bundle.modelRevision = request.modelRevision;
  for (const std::string& folder : request.settings.rules) {
    const auto files = readRuleTexts(folder);
    if (!files) return tl::unexpected(files.error());
    bundle.ruleFiles.insert(bundle.ruleFiles.end(), files->begin(), files->end());
  }
  ClockSettings clocks{bundle.now, localTimeZone(), std::nullopt};
  if (isStored) clocks.local = loadTimeZone(bundle.zoneName).value_or(TimeZone::fixed(bundle.zoneOffsetMinutes));
  if (bundle.zoneWasGiven) clocks.given = clocks.local;
  if (request.timeZone.empty()) return clocks;
  return loadTimeZone(request.timeZone).map([&](TimeZone zone) {
    bundle.zoneName = request.timeZone;
    bundle.zoneWasGiven = true;
    clocks.given = std::move(zone);
    return clocks;
  });
}

bool agree(const Investigation& a, const Investigation& b) {
  const auto essenceOf = [](const Investigation& found) {
    std::multiset<std::tuple<std::string, std::optional<int>, std::string>> verdicts;
    for (const Report& report : found.reports)
      verdicts.emplace(report.verdict.rule, report.verdict.rank, report.verdict.device.pci);
    return verdicts;
  };
  return essenceOf(a) == essenceOf(b);
}

}  // namespace

Result<std::unique_ptr<Investigator>> Investigator::make(const Request& request, std::optional<Bundle> stored) {
  const bool isStored = stored.has_value();
  Bundle bundle = isStored ? std::move(*stored) : freshSettings();
  auto clocks = settle(request, isStored, bundle);
  if (!clocks) return tl::unexpected(clocks.error());
  return rulesWith(bundle.ruleFiles).map([&](RuleBook book) {
    return std::make_unique<Investigator>(request, std::move(bundle), isStored, std::move(*clocks), std::move(book));
  });
}

Investigator::Investigator(const Request& request, Bundle bundle, bool isStored, ClockSettings clocks, RuleBook rules)
    : request_(request),
      bundle_(std::move(bundle)),
      isStored_(isStored),
      clocks_(std::move(clocks)),
      rules_(std::move(rules)),
      reader_(rules_, std::min(usableCores(), kMostThreads)) {}

Result<Investigation> Investigator::ofFiles(ReadProgress& progress) const {
  return gatherFiles(request_.targets, reader_, keeps(), progress).map([&](Gathered gathered) {
    return conclude(std::move(gathered));
  });
}

Investigation Investigator::ofStoredBundle(bool hasOwnRules) const {
  Gathered gathered = gatherBundle(bundle_, reader_);
  if (hasOwnRules)
    gathered.assumptions.emplace_back("The bundle's own site rules apply, so read their advice before you run it");
  return conclude(std::move(gathered));
}

Investigation Investigator::ofSources(const Sources& sources, ReadProgress& progress) const {
  return conclude(gatherSources(sources, reader_, keeps(), progress));
}

Investigation Investigator::judge(const Gathered& gathered) const {
  Investigation found;
  std::vector<RunLogs> runs = {{gathered.runId.value_or("")}};
  for (const Log& log : gathered.evidence.logs) runs.front().logs.push_back(&log);
  if (!gathered.runId) runs = sortIntoRuns(gathered.evidence.logs);
  ClockSettings clocks = clocks_;
  clocks.now = gathered.now.value_or(clocks.now);
  for (const RunLogs& run : runs) found.reports.push_back(diagnose(run, rules_, clocks));
  found.gaps = gathered.evidence.gaps;
  if (found.reports.size() == 1) {
    if (bundle_.attempt) found.reports.front().run.attempt = bundle_.attempt;
    auto& assumptions = found.reports.front().assumptions;
    assumptions.insert(assumptions.begin(), gathered.assumptions.begin(), gathered.assumptions.end());
  }
  return found;
}

Investigation Investigator::conclude(Gathered gathered) const {
  Investigation found = judge(gathered);
  if (keeps()) {
    Bundle bundle = bundle_;
    if (!isStored_) bundle.artifacts = std::move(gathered.kept);
    bundle.now = gathered.now.value_or(bundle.now);
    bundle.gaps = found.gaps;
    if (request_.redacts) redactBundle(bundle);
    if (request_.anonymizes) anonymizeBundle(bundle, gathered.evidence);
    Investigation again = judge(gatherBundle(bundle, reader_));
    const bool agrees = agree(found, again);
    if (request_.anonymizes) found = std::move(again);
    if (!agrees)
      found.warnings.emplace_back(
          "cutting or scrubbing the evidence changed its verdict, so keep the original files too");
    if (request_.wantsBundle) found.bundle = std::move(bundle);
  }
  for (Report& report : found.reports) {
    if (!bundle_.modelRevision.empty()) report.run.modelRevision = bundle_.modelRevision;
    if (request_.redacts) redactReport(report);
  }
  return found;
}

}  // namespace inquest
