#include "server/routes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_ends.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "report/metric_family.h"
#include "server/node_reports.h"
#include "server/revision.h"
#include "server/saved_logs.h"

namespace inquest {
namespace {

HttpReply jsonReply(const Json& body, int status = 200) { return {"application/json", formatJson(body), status}; }

HttpReply refusal(int status, const std::string& why) {
  return jsonReply(JsonObject{{"schema", "inquest.error/v1"}, {"error", why}}, status);
}

HttpReply receipt(bool isStored) {
  return jsonReply(JsonObject{{"schema", "inquest.receipt/v1"}, {"stored", isStored}});
}

JsonObject recordAsJson(const RunRecord& run) {
  return {{"id", run.id},
          {"scheduler", nameOf(run.scheduler)},
          {"cluster", orNull(run.cluster)},
          {"namespace", orNull(run.space)},
          {"kind", run.kind},
          {"name", run.name},
          {"user", orNull(run.user)},
          {"state", nameOf(run.state)},
          {"created", formatRfc3339(run.created)},
          {"start", valueAt(run.summary, "run.start")},
          {"end", valueAt(run.summary, "run.end")},
          {"verdict", verdictOfRecord(run)}};
}

Result<RunQuery> runQueryOf(const Query& query) {
  RunQuery asked{fieldOf(query, "name"),      lowerCased(fieldOf(query, "kind")),
                 fieldOf(query, "namespace"), fieldOf(query, "pod"),
                 fieldOf(query, "user"),      fieldOf(query, "scheduler"),
                 fieldOf(query, "state"),     instantAt(Json(fieldOf(query, "since")), "")};
  for (const auto& [name, value] : query) {
    if (!isOneOf(name, {"name", "kind", "namespace", "pod", "user", "scheduler", "state", "since", "after", "limit",
                        "token"}))
      return failure(fmt::format("unknown parameter '{}'", shortened(name, 40)));
  }
  if (query.contains("since") && !asked.since) return failure("since must be a time such as 2026-03-14T03:00:00Z");
  if (!asked.state.empty() && !enumNamed<RunState>(asked.state))
    return failure("state must be one of " + allNames<RunState>());
  const auto after = query.contains("after") ? parseInteger(fieldOf(query, "after")) : INT64_MAX;
  if (!after) return failure("after must be the next of an earlier page");
  asked.belowNumber = *after;
  return asked;
}

}  // namespace

HttpReply Routes::listRuns(const HttpCall& call, const Caller& caller) {
  constexpr int64_t kLargestPage = 500;
  constexpr size_t kMostExamined = 5000;
  constexpr size_t kRowsAtOnce = 100;
  auto query = runQueryOf(call.query);
  const int64_t limit = call.query.contains("limit") ? parseInteger(fieldOf(call.query, "limit")).value_or(0) : 100;
  if (!query) return refusal(400, query.error().message);
  if (limit < 1 || limit > kLargestPage) return refusal(400, "limit must be from 1 to 500");
  JsonArray runs;
  bool mayBeMore = true;
  for (size_t examined = 0; mayBeMore && std::ssize(runs) < limit && examined < kMostExamined;
       examined += kRowsAtOnce) {
    const std::vector<RunRecord> rows = site_.store.runs(*query, kRowsAtOnce);
    mayBeMore = rows.size() == kRowsAtOnce;
    for (const RunRecord& run : rows) {
      if (std::ssize(runs) == limit) {
        mayBeMore = true;
        break;
      }
      const auto isAllowed = access_.mayRead(caller, run);
      if (!isAllowed) return refusal(503, isAllowed.error().message);
      if (*isAllowed) runs.emplace_back(recordAsJson(run));
      query->belowNumber = run.number;
    }
  }
  return jsonReply(JsonObject{{"schema", "inquest.recorded-runs/v1"},
                              {"runs", std::move(runs)},
                              {"next", mayBeMore ? Json(std::to_string(query->belowNumber)) : Json()}});
}

HttpReply Routes::ofRun(const HttpCall& call, const Caller& caller, Path path) {
  auto run = site_.store.run(path[0]);
  const auto isAllowed = run ? access_.mayRead(caller, *run) : false;
  if (!isAllowed) return refusal(503, isAllowed.error().message);
  if (!*isAllowed) return refusal(404, "there is no such run that you may see");
  if (path.size() == 1) {
    JsonObject body{{"schema", "inquest.recorded-run/v1"}};
    for (const auto& field : recordAsJson(*run)) body.insert(field);
    return jsonReply(body);
  }
  const RunFolder folder = site_.folderOf(run->id);
  const bool namesRevision = path[1] == "bundle" && call.query.contains("revision");
  const bool isFresh = !run->isTroubled && modificationTime(folder.report()) > currentTime() - std::chrono::seconds(5);
  if (!namesRevision && (run->summary.is_null() || (!run->ended && !isFresh))) {
    judge_.refresh(run->id);
    run = site_.store.run(run->id).value_or(*run);
  }
  const int64_t revision =
      namesRevision ? parseInteger(fieldOf(call.query, "revision")).value_or(0) : std::max(run->revision, 1);
  auto bytes = readRegularFile(path[1] == "report"
                                   ? folder.report()
                                   : folder.bundle(static_cast<int>(std::clamp<int64_t>(revision, 0, INT32_MAX))),
                               kLargestBundle);
  if (!bytes)
    return namesRevision ? refusal(404, "that revision is not kept") : refusal(503, "the run could not be judged yet");
  if (path[1] == "bundle") return {"application/gzip", std::move(*bytes)};
  Json report = parseJson(*bytes);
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
  orThrow(SavedLogs(site_, stored->run)
              .keepAgentsCopy({.uid = stored->uid, .container = path[1], .restart = *restart},
                              endsOf(text, logShareOf(site_, stored->run))));
  site_.store.transact([&] { site_.store.stir(stored->run, currentTime() + Site::kLull, /*isTrouble=*/false); },
                       /*isDurable=*/true);
  return receipt(true);
}

HttpReply Routes::ofNode(const HttpCall& call, const Caller& caller, Path path) {
  if (caller.node.empty() || caller.node != path[0]) return refusal(403, "this token may not report as that node");
  // When a large run fails, all its nodes send their logs at once.
  if (!uploads_.try_acquire_for(std::chrono::seconds(2))) return refusal(503, "too many reports at once");
  const std::shared_ptr<void> turn(nullptr, [this](void*) { uploads_.release(); });
  const auto body = call.readBody();
  if (!body)
    return refusal(
        413, fmt::format("the body is larger than {} MB, or did not arrive in a minute", kLargestRequestBody >> 20U));
  if (path[1] == "logs") return putLog(caller.node, path.subspan(2), *body);
  Json report = parseJson(*body);
  if (!isNodeName(path[2])) return refusal(400, "a report's id takes only letters, digits, '.', '_' and '-'");
  if (report.is_object() && !caller.nodeUid.empty() && textAt(report, "node_uid").empty())
    report.as_object()["node_uid"] = caller.nodeUid;
  const auto stored = storeNodeReport(site_, caller.node, path[2], report);
  return stored ? receipt(true) : refusal(400, stored.error().message);
}

std::string Routes::metrics() {
  std::string out;
  MetricFamily runs(out, "server_runs", "The runs in the store, by state.");
  auto counts = site_.store.countRunsByState();
  for (const std::string_view state : namesOf(RunState()))
    runs.add(metricLabel("state", state), static_cast<double>(counts[std::string(state)]));
  MetricFamily(out, "server_pods", "The pods that are followed.")
      .add({}, static_cast<double>(site_.store.countPresentPods()));
  MetricFamily(out, "server_store_bytes", "The size of the records and the runs' files.")
      .add({}, static_cast<double>(site_.store.bytes()));
  MetricFamily(out, "server_judgements_total", "How often a run was looked at.")
      .add({}, static_cast<double>(site_.judgements));
  MetricFamily parts(out, "server_part_up", "Whether a watch or another part of the server works.");
  for (const auto& [part, works] : site_.states()) parts.add(metricLabel("part", part), works ? 1 : 0);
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
  if (!*caller) return refusal(401, "a token is needed: the server's own (INQUEST_SERVER_TOKEN), or one of Kubernetes");
  constexpr std::string_view kPrefix = "/api/v1/";
  std::vector<std::string> path;
  for (const std::string_view part :
       split(std::string_view(call.path).substr(call.path.starts_with(kPrefix) ? kPrefix.size() : 0), '/'))
    path.push_back(urlDecoded(part));
  const bool isOfNode =
      path[0] == "nodes" && ((path.size() == 4 && path[2] == "reports") || (path.size() == 6 && path[2] == "logs"));
  const bool isOfRuns =
      path[0] == "runs" && (path.size() <= 2 || (path.size() == 3 && isOneOf(path[2], {"report", "bundle"})));
  if (!isOfNode && !isOfRuns && call.path != "/metrics")
    return refusal(404, "there is no such path; the runs are under /api/v1/runs");
  if (call.method != (isOfNode ? "PUT" : "GET"))
    return refusal(405, fmt::format("this path takes only {}", isOfNode ? "PUT" : "GET"));
  if (isOfNode) return ofNode(call, **caller, Path(path).subspan(1));
  if (!(*caller)->node.empty()) return refusal(403, "this token may only report");
  if (!isOfRuns) return {std::string(kMetricsType), metrics()};
  return path.size() == 1 ? listRuns(call, **caller) : ofRun(call, **caller, Path(path).subspan(1));
}

HttpReply Routes::answer(const HttpCall& call) {
  HttpReply reply;
  try {
    reply = route(call);
  } catch (const std::exception& error) {
    say(fmt::format("a request failed: {}", error.what()));
    reply = refusal(503, "the server's store failed; its log says why");
  }
  const std::scoped_lock lock(mutex_);
  ++repliesByStatus_[reply.status];
  return reply;
}

}  // namespace inquest
