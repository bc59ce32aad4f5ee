#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "investigate/polyaxon/run_evidence.h"
#include "kubernetes/discovery.h"
#include "kubernetes/pod_logs.h"
#include "kubernetes/volumes.h"
#include "loki/log_query.h"
#include "polyaxon/polyaxon_client.h"
#include "prometheus/gpu_series.h"
#include "prometheus/remote_series.h"
#include "prometheus/usage_series.h"
#include "report/charts.h"
#include "s3/bucket.h"
#include "support/scripted_server.h"

namespace inquest::fuzz {
namespace {

constexpr Instant kRunsStart = std::chrono::sys_days(std::chrono::year(2026) / 3 / 14) + std::chrono::hours(3);
constexpr Instant kRunsEnd = kRunsStart + std::chrono::hours(1);

/// Each file's name is a word of the request that it answers, and perhaps a status. Those after which a client waits
/// and tries again are left out.
std::string serverThatAnswers(std::string_view files) {
  static ScriptedServer server;
  std::vector<ScriptedServer::Answer> answers;
  for (CollectedFile& file : filesIn(files)) {
    const auto words = split(file.source, ' ');
    ScriptedServer::Answer& answer = answers.emplace_back(std::string(words.front()), std::move(file.text));
    for (const int status : {400, 401, 403, 404, 409, 410}) {
      if (words.back() == std::to_string(status)) answer.status = status;
    }
  }
  server.script(std::move(answers));
  return server.url();
}

Usage gridOfRun() { return {kRunsStart, kRunsEnd, std::chrono::minutes(1)}; }

void askPrometheus(const ServiceSettings& service) {
  const ServiceClient prometheus("Prometheus", service, {});
  const GpuSelection gpus{.space = "ml", .pods = {"train-0"}, .nodes = {"gpu01"}};
  std::string warning;
  if (const auto series = fetchGpuSeries(prometheus, gpus, kRunsStart, kRunsEnd, warning))
    checkFiles({{{"prometheus.json", formatJson(*series)}}});
  Usage usage = gridOfRun();
  addGpuUsage(prometheus, gpus, usage);
  addSiteUsage(prometheus, {{{"latency", "up", "seconds"}}}, gpus, "77", usage);
  usageAsCharts(usage, {});

  Settings settings;
  settings.store.series = service;
  const RemoteSeries remote(settings);
  static_cast<void>(remote.count("part-0", kRunsStart, kRunsEnd));
  static_cast<void>(remote.read("part-0", gridOfRun()));
}

}  // namespace

void fuzzClusterAnswers(std::string_view files) {
  static const std::vector<PodRecord> pods{{parseJson(R"({
      "metadata": {"name": "train-0", "namespace": "ml", "uid": "u1"},
      "spec": {"nodeName": "gpu01", "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "saved"}}],
               "containers": [{"name": "main", "volumeMounts": [{"name": "v", "mountPath": "/saved"}]}]},
      "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})")}};
  const ApiClient api({.server = serverThatAnswers(files)}, std::chrono::seconds(30));
  Discovery discovery(api);
  if (discovery.load()) discovery.named("jobs.batch");
  static_cast<void>(api.list({eventsResource(), "ml"}));
  static_cast<void>(api.watch({nodesResource()}, {}, std::chrono::seconds(1), {}, [](std::string_view, Json& object) {
    require(object.is_object(), "a watch gives only objects");
  }));
  if (const auto log = readPodLog(api, {"ml", "train-0", "u1", "main", 1, false, kRunsEnd}, {.bytes = 4096}))
    require(joinedLogs(*log, *log).starts_with(*log), "joining logs keeps the earlier one");
  std::vector<Gap> gaps;
  const JsonArray volumes = measureVolumes(api, pods, kNow, gaps);
  require(volumes.size() + gaps.size() == 1, "a volume is measured, or is a gap");
}

void fuzzServiceAnswers(std::string_view files) {
  const ServiceSettings service{.url = serverThatAnswers(files)};
  static_cast<void>(fetchLogLines(ServiceClient("Loki", service, {}), "{}", kRunsStart, kRunsEnd));
  askPrometheus(service);
  // This answer is tried again, after a pause.
  if (contains(files, "RequestTimeout")) return;
  try {
    Bucket bucket({.url = service.url, .bucket = "b", .prefix = "p/", .accessKey = "a", .secretKey = "s"}, {});
    for (const StoredFile& file : bucket.list("runs/"))
      require(file.name.starts_with("runs/"), "a list holds only what is in its folder");
  } catch (const StoreError& error) {
    require(printable(error.what()) == error.what(), "a terminal acts on nothing in a store's error");
  }
}

void fuzzPolyaxonAnswers(std::string_view files) {
  Settings settings;
  settings.polyaxon = {.url = serverThatAnswers(files), .token = "t"};
  const PolyaxonClient client(settings);
  const auto run = client.run({"acme", "llm", "0123456789abcdef0123456789abcdef"});
  if (!run) return;
  const auto attempts = attemptsInConditions(client.conditions(run->name).value_or(JsonArray()));
  const PolyaxonLogs logs = logsOfAttempt(client.archivedLogs(*run).value_or(JsonArray()), attempts.back(), true);
  const BundledFile document = polyaxonDocumentOf(*run, attempts.back(), logs.pods);
  std::vector<CollectedFile> evidence{{document.source, document.text}};
  for (const BundledFile& log : logs.files) evidence.push_back({log.source, log.text});
  checkFiles(evidence);
  const Usage usage = usageOfAttempt(client.resources(*run).value_or(JsonArray()), attempts.back(), "gpu01");
  if (!usage.series.empty()) usageAsCharts(usage, {});
}

}  // namespace inquest::fuzz
