#include "fleet/counts.h"

#include <cmath>
#include <set>

namespace inquest {
namespace {

constexpr std::array kFacets = {Facet::kRecipe, Facet::kNode, Facet::kDevice, Facet::kDriver};

template <typename Visit>
void forEachName(const PastAttempt& attempt, Facet facet, Visit visit) {
  if (facet == Facet::kRecipe && !attempt.recipe.empty()) visit(attempt.recipe);
  if (facet == Facet::kDriver && !attempt.driver.empty()) visit(attempt.driver);
  if (facet == Facet::kNode) std::ranges::for_each(attempt.nodes, visit);
  if (facet == Facet::kDevice) std::ranges::for_each(attempt.devices, visit, &PlacedDevice::uuid);
}

JsonObject countAsJson(const AttemptCounts::Count& count) {
  return {{"attempts", count.attempts}, {"failures", count.failures}, {"application_failures", count.ofApplication}};
}

}  // namespace

void AttemptCounts::Count::add(const PastAttempt& attempt) {
  ++attempts;
  failures += attempt.failed() ? 1 : 0;
  ofApplication += attempt.failed() && !attempt.mayBeHardware() ? 1 : 0;
  first = std::min(first, attempt.start);
}

AttemptCounts::AttemptCounts(std::span<const PastAttempt> attempts) : attempts_(attempts) {
  for (const PastAttempt& attempt : attempts) {
    for (const Facet facet : kFacets) {
      forEachName(attempt, facet, [&](const std::string& name) {
        Group& group = indexes_.at(static_cast<size_t>(facet))[name];
        group.count.add(attempt);
        group.attempts.push_back(&attempt);
      });
    }
  }
}

JsonObject AttemptCounts::tableOf(const Group& subject, Facet by) const {
  constexpr size_t kMostRows = 20;
  struct Row {
    std::string_view name;
    Count with;
    Count without;
    double expected = 0;
  };
  std::map<std::string_view, Count> counts;
  for (const PastAttempt* attempt : subject.attempts)
    forEachName(*attempt, by, [&](const std::string& name) { counts[name].add(*attempt); });
  std::vector<Row> rows;
  Count compared;
  double expected = 0;
  for (const auto& [name, with] : counts) {
    const Count& all = indexOf(by).at(name).count;
    Row& row = rows.emplace_back(
        Row{name,
            with,
            {all.attempts - with.attempts, all.failures - with.failures, all.ofApplication - with.ofApplication}});
    if (row.without.attempts == 0) continue;
    row.expected =
        static_cast<double>(with.attempts * row.without.failures) / static_cast<double>(row.without.attempts);
    compared.attempts += with.attempts;
    compared.failures += with.failures;
    expected += row.expected;
  }
  const auto failed = std::ranges::count_if(rows, [](const Row& row) { return row.with.failures > 0; });
  std::ranges::stable_sort(rows, {}, [&](const Row& row) {
    return by == Facet::kDriver ? static_cast<double>(row.with.first.time_since_epoch().count())
                                : row.expected - static_cast<double>(row.with.failures);
  });
  rows.resize(std::min(rows.size(), kMostRows));
  const auto rowAsJson = [](const Row& row) {
    return JsonObject{{"name", row.name},
                      {"first", formatRfc3339(row.with.first)},
                      {"with", countAsJson(row.with)},
                      {"without", countAsJson(row.without)}};
  };
  return {{"count", counts.size()},
          {"with_failures", failed},
          {"compared_attempts", compared.attempts},
          {"compared_failures", compared.failures},
          {"expected_failures", std::round(expected * 10) / 10},
          {"rows", jsonArray(rows, rowAsJson)}};
}

int64_t AttemptCounts::countSucceededElsewhere(const Group& subject, Facet facet, std::string_view name) const {
  std::set<std::string_view> runs;
  for (const PastAttempt* failed : subject.attempts) {
    if (!failed->failed()) continue;
    for (const PastAttempt& later : attempts_.subspan(static_cast<size_t>(failed - attempts_.data()) + 1)) {
      if (later.run != failed->run) break;
      bool isKnown = false;
      bool isSame = false;
      forEachName(later, facet, [&](const std::string& its) {
        isKnown = true;
        isSame = isSame || its == name;
      });
      if (isSame) break;
      if (isKnown && later.outcome == Ending::kSucceeded) runs.insert(later.run);
    }
  }
  return std::ssize(runs);
}

Json AttemptCounts::compare(Facet facet, std::string_view name) const {
  const auto found = indexOf(facet).find(name);
  if (found == indexOf(facet).end()) return {};
  const Group& subject = found->second;
  std::set<std::string_view> failedRuns;
  for (const PastAttempt* attempt : subject.attempts) {
    if (attempt->failed()) failedRuns.insert(attempt->run);
  }
  JsonObject json = countAsJson(subject.count);
  json["failed_runs"] = failedRuns.size();
  json["succeeded_elsewhere"] = countSucceededElsewhere(subject, facet, name);
  const bool isPlace = facet == Facet::kNode || facet == Facet::kDevice;
  for (const Facet by : kFacets) {
    const bool isOwnKind = by == facet || (isPlace && (by == Facet::kNode || by == Facet::kDevice));
    json["by_" + std::string(nameOf(by))] = isOwnKind ? Json() : tableOf(subject, by);
  }
  return json;
}

}  // namespace inquest
