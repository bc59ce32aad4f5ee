#include "fleet/losses.h"

#include <cmath>
#include <map>

namespace inquest {
namespace {

double hoursIn(Duration span) { return std::chrono::duration<double, std::chrono::hours::period>(span).count(); }
double toHundredths(double value) { return std::round(value * 100) / 100; }

class HoursByName {
 public:
  void add(std::string_view name, double gpuHours) {
    Sum& sum = sums_[name.empty() ? "unknown" : name];
    sum.gpuHours += gpuHours;
    ++sum.attempts;
  }

  /// The largest first.
  JsonArray asJson() const {
    constexpr size_t kMostNames = 50;
    std::vector<std::pair<std::string_view, Sum>> rows(sums_.begin(), sums_.end());
    std::ranges::stable_sort(rows, std::ranges::greater(),
                             [](const auto& row) { return std::pair(row.second.gpuHours, row.second.attempts); });
    rows.resize(std::min(rows.size(), kMostNames));
    return jsonArray(rows, [](const auto& row) {
      return JsonObject{
          {"name", row.first}, {"gpu_hours", toHundredths(row.second.gpuHours)}, {"attempts", row.second.attempts}};
    });
  }

 private:
  struct Sum {
    double gpuHours = 0;
    int64_t attempts = 0;
  };
  std::map<std::string_view, Sum> sums_;
};

/// Jobs that share a node count once.
double busyNodeDays(std::span<const PastAttempt> attempts, Instant from, Instant to) {
  std::map<std::string_view, std::vector<std::pair<Instant, Instant>>> byNode;
  for (const PastAttempt& attempt : attempts) {
    for (const std::string& node : attempt.nodes) byNode[node].emplace_back(attempt.start, std::min(attempt.end, to));
  }
  double hours = 0;
  for (auto& [node, spans] : byNode) {
    std::ranges::sort(spans);
    Instant covered = from;
    for (const auto& [start, end] : spans) {
      hours += hoursIn(std::max(end - std::max(start, covered), Duration()));
      covered = std::max(covered, end);
    }
  }
  return hours / 24;
}

std::string_view causeNameOf(const PastAttempt& attempt) {
  if (attempt.cause) return nameOf(*attempt.cause);
  return attempt.symptom ? nameOf(*attempt.symptom) : "";
}

/// A preemption or a time limit says nothing of any node, but costs work all the same.
bool lostWork(const PastAttempt& attempt) {
  return attempt.failed() || (attempt.outcome == Ending::kCancelled && attempt.cause &&
                              attempt.cause != Cause::kCancelled && attempt.cause != Cause::kHealthy);
}

void chargeNodes(const PastAttempt& attempt, double gpuHours, HoursByName& byNode) {
  if (!attempt.mayBeHardware()) return;
  if (!attempt.suspectNode.empty()) {
    byNode.add(attempt.suspectNode, gpuHours);
    return;
  }
  for (const std::string& node : attempt.nodes) byNode.add(node, gpuHours / static_cast<double>(attempt.nodes.size()));
}

}  // namespace

JsonObject lossesOf(std::span<const PastAttempt> attempts, Instant from, Instant to) {
  HoursByName byCause;
  HoursByName byTeam;
  HoursByName byNode;
  HoursByName idleByTeam;
  double used = 0;
  double lost = 0;
  double idle = 0;
  double measured = 0;
  int64_t failures = 0;
  int64_t ofDevices = 0;
  int64_t uncounted = 0;
  for (const PastAttempt& attempt : attempts) {
    uncounted += attempt.gpus ? 0 : 1;
    const auto gpus = static_cast<double>(attempt.gpus.value_or(0));
    const double inWindow =
        gpus * hoursIn(std::max(std::min(attempt.end, to) - std::max(attempt.start, from), Duration()));
    used += inWindow;
    if (attempt.idleShare) {
      measured += inWindow;
      idle += inWindow * *attempt.idleShare;
      if (attempt.idleShare > 0) idleByTeam.add(attempt.team, inWindow * *attempt.idleShare);
    }
    failures += attempt.failed() ? 1 : 0;
    ofDevices += attempt.failed() && attempt.symptom == Symptom::kDevice ? 1 : 0;
    if (!lostWork(attempt)) continue;
    const double unsaved =
        std::min(gpus * hoursIn(attempt.end - attempt.start) * attempt.unsavedShare.value_or(1), inWindow);
    lost += unsaved;
    byCause.add(causeNameOf(attempt), unsaved);
    byTeam.add(attempt.team, unsaved);
    chargeNodes(attempt, unsaved, byNode);
  }
  const double nodeDays = busyNodeDays(attempts, from, to);
  const auto perThousand = [&](int64_t count) {
    return nodeDays > 0 ? Json(toHundredths(1000 * static_cast<double>(count) / nodeDays)) : Json();
  };
  return {{"totals", JsonObject{{"attempts", attempts.size()},
                                {"attempts_without_gpu_count", uncounted},
                                {"failures", failures},
                                {"device_failures", ofDevices},
                                {"node_days", toHundredths(nodeDays)},
                                {"gpu_hours", toHundredths(used)},
                                {"failures_per_1000_node_days", perThousand(failures)},
                                {"device_failures_per_1000_node_days", perThousand(ofDevices)}}},
          {"lost", JsonObject{{"gpu_hours", toHundredths(lost)},
                              {"by_cause", byCause.asJson()},
                              {"by_team", byTeam.asJson()},
                              {"by_node", byNode.asJson()}}},
          {"idle", JsonObject{{"gpu_hours", measured > 0 ? Json(toHundredths(idle)) : Json()},
                              {"measured_gpu_hours", toHundredths(measured)},
                              {"by_team", idleByTeam.asJson()}}}};
}

std::vector<Duration> restartTimesOf(std::span<const PastAttempt> attempts) {
  std::vector<Duration> times;
  for (size_t index = 1; index < attempts.size(); ++index) {
    const PastAttempt& before = attempts[index - 1];
    if (before.failed() && before.run == attempts[index].run)
      times.push_back(std::max(attempts[index].start - before.end, Duration()));
  }
  return times;
}

JsonObject timesAsJson(std::vector<Duration> times) {
  std::ranges::sort(times);
  const auto secondsAt = [&](size_t percent) {
    if (times.empty()) return Json();
    return Json(toHundredths(std::chrono::duration<double>(times[(times.size() * percent + 99) / 100 - 1]).count()));
  };
  return {{"count", times.size()}, {"median_seconds", secondsAt(50)}, {"p90_seconds", secondsAt(90)}};
}

}  // namespace inquest
