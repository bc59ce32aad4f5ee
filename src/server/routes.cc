#include "server/routes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_ends.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "report/metric_family.h"
#include "server/dashboard/page_reply.h"
#include "server/dashboard/place_views.h"
#include "server/node_reports.h"
#include "server/recorded_parts.h"
#include "server/remedies/incident_routes.h"
#include "server/replies.h"
#include "server/revision.h"
#include "server/run_list.h"
#include "server/saved_logs.h"
#include "server/site_metrics.h"

namespace inquest {
namespace {

bool isReadingPath(std::span<const std::string> path) {
  if (path.size() == 1) return isOneOf(path[0], {"runs", "site", "comparison", "suspects", "fleet"});
  if (path.size() == 2) return isOneOf(path[0], {"runs", "nodes", "devices"}) && !path[1].empty();
  return path.size() == 3 && path[0] == "runs" && isOneOf(path[2], {"report", "bundle", "details", "series", "logs"});
}

/// Empty if there is no such path.
std::string_view methodOfApiPath(std::span<const std::string> path) {
  const bool isUpload =
      (path[0] == "parts" && path.size() == 3) ||
      (path[0] == "nodes" && ((path.size() == 4 && path[2] == "reports") || (path.size() == 6 && path[2] == "logs")));
  if (isUpload) return "PUT";
  return isReadingPath(path) ? "GET" : methodOfIncidentPath(path);
}

HttpReply receipt(bool isStored) {
  return jsonReply(JsonObject{{"schema", "inquest.receipt/v1"}, {"stored", isStored}});
}

}  // namespace

tl::expected<RunRecord, HttpReply> Routes::runFor(const Caller& caller, const std::string& id) {
  auto run = site_.store.run(id);
  // A wrapper knows its run by another id than the scheduler's records give it.
  if (const auto parts = run ? std::vector<StoredPart>() : site_.store.partsInGroups(id, /*isPrefix=*/false);
      !parts.empty())
    run = site_.store.run(parts.front().run);
  const auto isAllowed = run ? access_.mayRead(caller, *run) : false;
  if (!isAllowed) return tl::unexpected(refusal(503, isAllowed.error().message));
  if (!run || !*isAllowed) return tl::unexpected(refusal(404, "there is no such run that you may see"));
  return *run;
}

RunRecord Routes::judged(const RunRecord& run) {
  if (!run.summary.is_null()) return run;
  site_.refresh(run.id);
  return site_.store.run(run.id).value_or(run);
}

HttpReply Routes::comparison(const HttpCall& call, const Caller& caller) {
  if (auto refused = refuseOtherParameters(call.query, {"a", "b"})) return *refused;
  if (!call.query.contains("a") || !call.query.contains("b")) return refusal(400, "a and b must each name a run");
  const auto first = runFor(caller, fieldOf(call.query, "a"));
  const auto second = runFor(caller, fieldOf(call.query, "b"));
  if (!first || !second) return first ? second.error() : first.error();
  return views_.comparison(judged(*first), judged(*second));
}

HttpReply Routes::ofRun(const HttpCall& call, const Caller& caller, Path path) {
  auto run = runFor(caller, path[0]);
  if (!run) return run.error();
  if (path.size() == 1) {
    JsonObject body{{"schema", "inquest.recorded_run/v1"}};
    for (const auto& field : recordAsJson(site_, *run)) body.insert(field);
    return jsonReply(body);
  }
  if (isOneOf(path[1], {"details", "series", "logs"})) {
    const RunRecord known = judged(*run);
    if (path[1] == "details") return views_.details(known, recordAsJson(site_, known));
    return path[1] == "series" ? views_.series(known, call.query) : views_.logs(known, call.query);
  }
  const RunFiles files = site_.filesOf(run->id);
  const bool namesRevision = path[1] == "bundle" && call.query.contains("revision");
  // One that only its recording describes is judged every few seconds anyway.
  const bool isFresh = run->root.is_null() || (!run->isTroubled && instantAt(run->summary, "judged") >
                                                                       currentTime() - std::chrono::seconds(5));
  if (!namesRevision && (run->summary.is_null() || (!run->ended && !isFresh))) {
    site_.refresh(run->id);
    run = site_.store.run(run->id).value_or(*run);
  }
  const int64_t revision =
      namesRevision ? parseInteger(fieldOf(call.query, "revision")).value_or(0) : std::max(run->revision, 1);
  auto bytes = site_.stores.blobs->get(
      path[1] == "report" ? files.report()
                          : files.bundle(static_cast<int>(std::clamp<int64_t>(revision, 0, INT32_MAX))));
  if (!bytes)
    return namesRevision ? refusal(404, "that revision is not kept") : refusal(503, "the run could not be judged yet");
  if (path[1] == "bundle") return {"application/gzip", std::move(*bytes)};
  Json report = parseJson(*bytes);
  // An earlier release wrote none.
  report.as_object().emplace("slowdowns", JsonArray());
  report.at("verdict").as_object()["final"] = run->isFinal;
  return jsonReply(report);
}

HttpReply Routes::putLog(const std::string& node, Path path, std::string_view text) {
  const auto restart = parseInteger(path[2]);
  if (!restart || *restart < 0 || !isNodeName(path[1]))
    return refusal(400, "expected a container's name and its number of restarts");
  const auto stored = site_.store.pod(path[0]);
  // The watch may be behind, and the agent gives up in time.
  if (!stored || nodeOfPod(stored->pod).empty()) return refusal(404, "no such pod is recorded");
  if (nodeOfPod(stored->pod) != node) return refusal(400, "that pod is not on this node");
  if (phaseOf(stored->pod) == "Succeeded") return receipt(false);
  SavedLogs(site_, stored->run)
      .keepAgentsCopy({.uid = stored->uid, .container = path[1], .restart = *restart},
                      endsOf(text, logShareOf(site_, stored->run)));
  site_.store.transact([&] { site_.store.stir(stored->run, currentTime() + Site::kLull, /*isTrouble=*/false); },
                       /*isDurable=*/true);
  return receipt(true);
}

HttpReply Routes::upload(const HttpCall& call, const Caller& caller, Path path) {
  const bool isPart = path[0] == "parts";
  path = path.subspan(1);
  if (isPart && caller.node.empty() && !caller.mayRecord)
    return refusal(403, "this token may not record; it needs the scope record");
  if (!isPart && (caller.node.empty() || caller.node != path[0]))
    return refusal(403, "this token may not report as that node");
  // When a large run fails, all its nodes send their logs at once.
  if (!uploads_.try_acquire_for(std::chrono::seconds(2)))
    return refusal(429, "too many reports at once; send it again later");
  const std::shared_ptr<void> turn(nullptr, [this](void*) { uploads_.release(); });
  const auto body = call.readBody();
  if (!body)
    return refusal(
        413, fmt::format("the body is larger than {} MB, or did not arrive in a minute", kLargestRequestBody >> 20U));
  if (isPart) {
    const auto offset = parseInteger(fieldOf(call.query, "offset"));
    return offset >= 0 ? appendToPart(site_, access_, caller, path[0], path[1], static_cast<uint64_t>(*offset), *body)
                       : refusal(400, "offset must be a number of bytes");
  }
  if (path[1] == "logs") return putLog(caller.node, path.subspan(2), *body);
  Json report = parseJson(*body);
  if (!isNodeName(path[2])) return refusal(400, "a report's id takes only letters, digits, '.', '_' and '-'");
  if (report.is_object() && !caller.nodeUid.empty() && textAt(report, "node_uid").empty())
    report.as_object()["node_uid"] = caller.nodeUid;
  const auto stored = storeNodeReport(site_, caller.node, path[2], report);
  return stored ? receipt(true) : refusal(400, stored.error().message);
}

std::string Routes::metrics() {
  std::string out = metricsOfSite(site_, leader_().get());
  MetricFamily replies(out, "server_requests_total", "The requests that were answered, by status.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [status, count] : repliesByStatus_)
    replies.add(metricLabel("code", std::to_string(status)), static_cast<double>(count));
  return out;
}

HttpReply Routes::route(const HttpCall& call) {
  // A kubelet's probe has no token, and this says nothing.
  if (call.path == "/healthz" && call.method == "GET") return {"text/plain", "ok\n"};
  const auto caller = access_.identify(call);
  if (!caller) return refusal(503, caller.error().message);
  if (call.method == "GET" && isPagePath(call.path))
    return pageReply(call, *caller && (*caller)->node.empty(), !site_.settings.serve.tlsCertificate.empty());
  if (!*caller) return refusal(401, "a token is needed: the server's own (INQUEST_SERVER_TOKEN), or one of Kubernetes");
  constexpr std::string_view kPrefix = "/api/v1/";
  std::vector<std::string> path;
  for (const std::string_view part :
       split(std::string_view(call.path).substr(call.path.starts_with(kPrefix) ? kPrefix.size() : 0), '/'))
    path.push_back(urlDecoded(part));
  const std::string_view method = call.path == "/metrics" ? "GET" : methodOfApiPath(path);
  if (method.empty()) return refusal(404, "there is no such path; the runs are under /api/v1/runs");
  if (call.method != method) return refusal(405, fmt::format("this path takes only {}", method));
  if (method == "PUT") return upload(call, **caller, path);
  if (!(*caller)->node.empty()) return refusal(403, "this token may only report");
  // Another site's page cannot add a header without the server's consent, which is never given.
  if (method == "POST" && (*caller)->isAmbient && !call.headers.contains("x-inquest-request"))
    return refusal(403, "with a cookie or through a proxy, a POST needs the header X-Inquest-Request");
  if (!methodOfIncidentPath(path).empty()) return answerIncidentPath(site_, access_, **caller, path, call.query);
  return call.path == "/metrics" ? HttpReply{std::string(kMetricsType), metrics()} : read(call, **caller, path);
}

HttpReply Routes::read(const HttpCall& call, const Caller& caller, Path path) {
  if (path[0] == "site")
    return jsonReply(JsonObject{{"schema", "inquest.site/v1"},
                                {"version", INQUEST_VERSION},
                                {"demo", site_.isDemo},
                                {"clusters", jsonArray(site_.clusters, std::identity())}});
  if (isOneOf(path[0], {"suspects", "fleet"}))
    return caller.seesAll ? fleet_.answer(path[0], call.query)
                          : refusal(403, "this counts everyone's runs, so it needs a token that may see them all");
  if (path[0] == "comparison") return comparison(call, caller);
  if (path[0] == "nodes") return placeView(site_, access_, caller, path[1], {});
  if (path[0] == "devices") return placeView(site_, access_, caller, {}, path[1]);
  return path.size() == 1 ? listRunsFor(site_, access_, caller, call.query) : ofRun(call, caller, path.subspan(1));
}

HttpReply Routes::answer(const HttpCall& call) {
  HttpReply reply;
  try {
    reply = route(call);
  } catch (const StoreBusy&) {
    reply = refusal(429, "the server is too busy; ask again later");
  } catch (const std::exception& error) {
    // In an outage, every agent's call would add a line.
    if (const Instant now = currentTime(); now - lastComplaint_.load() > std::chrono::seconds(5)) {
      lastComplaint_ = now;
      say(fmt::format("a request failed: {}", error.what()));
    }
    reply = refusal(503, "the server's store failed; its log says why");
  }
  const std::scoped_lock lock(mutex_);
  ++repliesByStatus_[reply.status];
  return reply;
}

}  // namespace inquest
