#include "server/remedies/incident_routes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "report/action_report.h"
#include "server/remedies/incident_view.h"
#include "server/remedies/server_journal.h"
#include "server/replies.h"

namespace inquest {
namespace {

/// One caller's request.
class IncidentCall {
 public:
  IncidentCall(Site& site, Access& access, const Caller& caller, const Query& query)
      : site_(site), access_(access), caller_(caller), query_(query) {}

  HttpReply list() {
    if (auto refused =
            refuseOtherParameters(query_, {"state", "kind", "run", "follow_up_run", "node", "after", "limit"}))
      return *refused;
    IncidentQuery asked{.run = fieldOf(query_, "run"),
                        .followUpRun = fieldOf(query_, "follow_up_run"),
                        .node = fieldOf(query_, "node"),
                        .kind = enumNamed<IncidentKind>(fieldOf(query_, "kind")),
                        .state = enumNamed<IncidentState>(fieldOf(query_, "state"))};
    if (!asked.kind && !fieldOf(query_, "kind").empty())
      return refusal(400, "kind must be one of " + allNames<IncidentKind>());
    if (!asked.state && !fieldOf(query_, "state").empty())
      return refusal(400, "state must be one of " + allNames<IncidentState>());
    const auto fetch = [&](int64_t below, size_t count) {
      asked.belowNumber = below;
      return site_.incidents.list(asked, count);
    };
    return page("inquest.incidents/v1", "incidents", fetch, [&](const Incident& incident) { return shown(incident); });
  }

  HttpReply journal() {
    if (auto refused = refuseOtherParameters(query_, {"after", "limit"})) return *refused;
    const auto fetch = [&](int64_t below, size_t count) { return site_.incidents.journal({}, {}, below, count); };
    return page("inquest.journal_entries/v1", "entries", fetch, [&](const NumberedEntry& numbered) {
      return maySeeEntriesOf(numbered.entry.incident).map([&](bool isAllowed) {
        return isAllowed ? Json(journalEntryJson(numbered.entry)) : Json();
      });
    });
  }

  HttpReply one(const std::string& id) {
    constexpr size_t kMostEntries = 1000;
    const auto incident = site_.incidents.find(id);
    const auto fields = incident ? shown(*incident) : Json();
    if (!fields) return refusal(503, fields.error().message);
    if (fields->is_null()) return absent();
    JsonObject body{{"schema", "inquest.incident/v1"}};
    for (const auto& field : fields->get_object()) body.insert(field);
    std::vector<NumberedEntry> entries = site_.incidents.journal(id, {}, INT64_MAX, kMostEntries);
    std::ranges::reverse(entries);
    body["journal"] =
        jsonArray(entries, [](const NumberedEntry& numbered) { return journalEntryJson(numbered.entry); });
    return jsonReply(body);
  }

  HttpReply decide(const std::string& id, bool approves) {
    if (auto refused = refuseOtherParameters(query_, {"plan"})) return *refused;
    const auto seen = site_.incidents.find(id);
    const auto fields = seen ? shown(*seen) : Json();
    if (!fields) return refusal(503, fields.error().message);
    if (!seen || fields->is_null()) return absent();
    if (!fields->at("may_decide").get_bool()) return refusal(403, "you may see this incident, but not decide on it");
    if (approves && !query_.contains("plan")) return refusal(400, "plan must be the plan_digest of what you approve");
    std::string conflict;
    site_.store.transact([&] { conflict = recordDecision(*seen, approves); }, /*isDurable=*/true);
    return conflict.empty() ? one(id) : refusal(409, conflict);
  }

  HttpReply policy() {
    const PolicySettings& settings = site_.settings.policy;
    const Limits& limits = site_.settings.limits;
    const std::string pauser = pausedBy(site_);
    return jsonReply(JsonObject{{"schema", "inquest.policy/v1"},
                                {"mode", nameOf(settings.mode)},
                                {"rule_count", settings.rules.size()},
                                {"retry", settings.retry},
                                {"evict", settings.evict},
                                {"repair", settings.repair},
                                {"paused", !pauser.empty()},
                                {"paused_by", orNull(pauser)},
                                {"may_pause", caller_.isOperator()},
                                {"limits", JsonObject{{"held_percent", limits.heldPercent},
                                                      {"actions_per_hour", limits.actionsPerHour},
                                                      {"retries_per_run", limits.retriesPerRun},
                                                      {"retries_per_hour", limits.retriesPerHour}}}});
  }

  HttpReply pause(bool isPaused) {
    if (auto refused = refuseOtherParameters(query_, {})) return *refused;
    if (!caller_.isOperator())
      return refusal(403, "pausing takes an admin, or a token of the scope act that has no user or namespaces");
    setPaused(site_, isPaused, caller_.name);
    return policy();
  }

 private:
  static HttpReply absent() { return refusal(404, "there is no such incident that you may see"); }

  /// Null if the caller may not see it.
  Result<Json> shown(const Incident& incident) {
    const auto isAllowed = maySee(incident);
    if (!isAllowed) return tl::unexpected(isAllowed.error());
    if (!*isAllowed) return Json();
    const auto mayDecide =
        touchesCapacity(incident) ? caller_.isOperator() : access_.mayActOn(caller_, runOf(incident));
    if (!mayDecide) return tl::unexpected(mayDecide.error());
    JsonObject fields = incidentAsJson(incident);
    fields["may_decide"] = *mayDecide;
    return Json(std::move(fields));
  }

  static bool isOfFleet(const Incident& incident) {
    return incident.kind == IncidentKind::kFault || incident.kind == IncidentKind::kRelease;
  }

  /// A run's owner must not take a node out, or enlarge a volume, by approving the run's retry.
  static bool touchesCapacity(const Incident& incident) {
    return isOfFleet(incident) || std::ranges::any_of(incident.plan.steps, [](const PlannedStep& planned) {
             return systemOf(planned.step.kind) <= StepSystem::kCapacity || planned.step.kind == StepKind::kResize;
           });
  }

  /// An incident can outlive its run, and then says itself whose that was.
  RunRecord runOf(const Incident& incident) {
    return site_.store.run(incident.run)
        .value_or(RunRecord{.scheduler = incident.scheduler, .space = incident.space, .user = incident.user});
  }

  Result<bool> maySee(const Incident& incident) {
    if (caller_.seesAll || isOfFleet(incident)) return caller_.seesAll;
    return access_.mayRead(caller_, runOf(incident));
  }

  Result<bool> maySeeEntriesOf(const std::string& id) {
    if (caller_.seesAll) return true;
    const auto [known, isNew] = visibility_.try_emplace(id, false);
    if (const auto incident = isNew ? site_.incidents.find(id) : std::nullopt) known->second = maySee(*incident);
    return known->second;
  }

  /// Why not, if the incident is no longer what the caller, and the check of their rights, took it for.
  std::string recordDecision(const Incident& seen, bool approves) {
    const auto current = site_.incidents.find(seen.id);
    if (!current || current->state != IncidentState::kProposed)
      return fmt::format("only a proposal can be decided on, and this incident's state is {}",
                         nameOf(current ? current->state : IncidentState::kClosed));
    const std::string digest = digestOf(current->plan);
    if (digest != digestOf(seen.plan) || (approves && digest != fieldOf(query_, "plan")))
      return "the plan has changed since it was shown; look at it again";
    const Instant now = currentTime();
    site_.incidents.change(seen.id, [&](Incident& incident) {
      incident.state = approves ? IncidentState::kOpen : IncidentState::kRejected;
      incident.why = (approves ? "approved by " : "rejected by ") + caller_.name;
      incident.approver = caller_.name;
      incident.due = now;
    });
    site_.incidents.note({.time = now,
                          .node = current->node,
                          .action = approves ? "approve" : "reject",
                          .detail = current->plan.summary,
                          .key = digest,
                          .actor = caller_.name,
                          .subject = current->target,
                          .run = current->run,
                          .revision = current->revision,
                          .incident = current->id,
                          .approver = caller_.name});
    return {};
  }

  /// `fetch` gives the rows below a number, the latest first, and `show` gives null for one that is hidden.
  template <typename Fetch, typename Show>
  HttpReply page(std::string_view schema, std::string_view plural, Fetch fetch, Show show) {
    constexpr int64_t kLargestPage = 500;
    constexpr size_t kMostExamined = 5000;
    constexpr size_t kRowsAtOnce = 100;
    const int64_t limit = query_.contains("limit") ? parseInteger(fieldOf(query_, "limit")).value_or(0) : 100;
    const auto after = query_.contains("after") ? parseInteger(fieldOf(query_, "after")) : INT64_MAX;
    if (limit < 1 || limit > kLargestPage) return refusal(400, "limit must be from 1 to 500");
    if (!after) return refusal(400, "after must be the next of an earlier page");
    JsonArray items;
    int64_t below = *after;
    bool mayBeMore = true;
    for (size_t examined = 0; mayBeMore && std::ssize(items) < limit && examined < kMostExamined;
         examined += kRowsAtOnce) {
      const auto rows = fetch(below, kRowsAtOnce);
      mayBeMore = rows.size() == kRowsAtOnce;
      for (const auto& row : rows) {
        if (std::ssize(items) == limit) {
          mayBeMore = true;
          break;
        }
        Result<Json> item = show(row);
        if (!item) return refusal(503, item.error().message);
        if (!item->is_null()) items.push_back(std::move(*item));
        below = row.number;
      }
    }
    return packedReply(JsonObject{
        {"schema", schema}, {plural, std::move(items)}, {"next", mayBeMore ? Json(std::to_string(below)) : Json()}});
  }

  Site& site_;
  Access& access_;
  const Caller& caller_;
  const Query& query_;
  std::map<std::string, Result<bool>> visibility_;
};

}  // namespace

std::string_view methodOfIncidentPath(std::span<const std::string> path) {
  if (path.size() == 1) return isOneOf(path[0], {"incidents", "journal", "policy"}) ? "GET" : "";
  if (path[0] == "policy") return path.size() == 2 && isOneOf(path[1], {"pause", "unpause"}) ? "POST" : "";
  if (path[0] != "incidents" || path[1].empty()) return "";
  if (path.size() == 2) return "GET";
  return path.size() == 3 && isOneOf(path[2], {"approve", "reject"}) ? "POST" : "";
}

HttpReply answerIncidentPath(Site& site, Access& access, const Caller& caller, std::span<const std::string> path,
                             const Query& query) {
  IncidentCall call(site, access, caller, query);
  if (path[0] == "journal") return call.journal();
  if (path[0] == "policy") return path.size() == 1 ? call.policy() : call.pause(path[1] == "pause");
  if (path.size() == 1) return call.list();
  return path.size() == 2 ? call.one(path[1]) : call.decide(path[1], path[2] == "approve");
}

}  // namespace inquest
