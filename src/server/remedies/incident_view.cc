#include "server/remedies/incident_view.h"

#include "bundle/format.h"
#include "remedy/retry_json.h"
#include "report/action_report.h"

namespace inquest {

std::string digestOf(const Plan& plan) {
  constexpr size_t kDigits = 16;
  JsonArray essence;
  for (const auto& [step, command, outcome] : plan.steps)
    essence.emplace_back(JsonArray{Json(nameOf(step.kind)), Json(step.node), Json(step.subject)});
  for (const Change& change : plan.changes) essence.emplace_back(JsonArray{Json(change.what), Json(change.to)});
  return sha256Of(packJson(essence)).substr(0, kDigits);
}

JsonObject incidentAsJson(const Incident& incident) {
  const bool isSlurms = incident.scheduler == Scheduler::kSlurm;
  return {{"id", incident.id},
          {"kind", nameOf(incident.kind)},
          {"state", nameOf(incident.state)},
          {"why", orNull(incident.why)},
          {"opened", formatRfc3339(incident.opened)},
          {"scheduler", nameOf(incident.scheduler)},
          {"domain", nameOf(domainOf(incident.cause))},
          {"cause", nameOf(incident.cause)},
          {"title", incident.title},
          {"target", incident.target},
          {"run", orNull(incident.run)},
          {"revision", incident.revision == 0 ? Json() : Json(incident.revision)},
          {"namespace", isSlurms ? Json() : orNull(incident.space)},
          {"partition", isSlurms ? orNull(incident.space) : Json()},
          {"user", orNull(incident.user)},
          {"node", orNull(incident.node)},
          {"device", orNull(incident.device)},
          {"plan", planAsJson(incident.plan)},
          {"plan_digest", digestOf(incident.plan)},
          {"approver", orNull(incident.approver)},
          {"recovery", incident.recovery ? recoveryAsJson(*incident.recovery) : Json()},
          {"follow_up_run", orNull(incident.followUpRun)}};
}

}  // namespace inquest
