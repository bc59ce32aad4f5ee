#include "remedy/policy.h"

#include "remedy/attempt_facts.h"

namespace inquest {

PolicyMode modeFor(const Incident& incident, const PolicySettings& policy) {
  const auto matches = [&](const PolicyRule& rule) {
    const auto& places = incident.scheduler == Scheduler::kSlurm ? rule.partitions : rule.namespaces;
    return (rule.causes.empty() || std::ranges::count(rule.causes, incident.cause) > 0) &&
           ((rule.namespaces.empty() && rule.partitions.empty()) || std::ranges::count(places, incident.space) > 0);
  };
  const auto rule = std::ranges::find_if(policy.rules, matches);
  const PolicyMode mode = rule == policy.rules.end() ? policy.mode : rule->mode;
  const bool isRetry = incident.kind == IncidentKind::kFailure || incident.kind == IncidentKind::kWait;
  const bool needsPerson = incident.plan.needsPerson || (isRetry && !policy.retry);
  return needsPerson ? std::min(mode, PolicyMode::kPropose) : mode;
}

std::optional<Instant> endOfBackOff(const AttemptFacts& failed, int retries, const RetrySettings& settings) {
  constexpr int kMostDoublings = 6;
  if (retries == 0 || isDisruption(failed.cause) || !failed.end) return std::nullopt;
  return *failed.end + settings.backoff * (1 << std::min(retries - 1, kMostDoublings));
}

}  // namespace inquest
