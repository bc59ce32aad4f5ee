#include "investigate/monitoring.h"

#include <fmt/format.h>

#include "base/text.h"
#include "loki/log_query.h"
#include "os/settings_file.h"
#include "prometheus/gpu_series.h"

namespace inquest {
namespace {

void addKernelLines(const std::string& suspect, const GpuSelection& gpus, const Settings& settings, Instant from,
                    Instant to, Sources& sources) {
  constexpr size_t kMostNodes = 16;
  std::vector<std::string> nodes(gpus.nodes.begin(), gpus.nodes.end());
  std::ranges::stable_partition(nodes, [&](const std::string& node) { return node == suspect; });
  if (nodes.size() > kMostNodes) {
    sources.gaps.push_back({"Loki's kernel lines of the other nodes", "only 16 nodes are asked for", {}});
    nodes.resize(kMostNodes);
  }
  const ServiceClient loki("Loki", settings.loki, settings.path);
  for (const std::string& node : nodes) {
    if (!isNodeName(node)) continue;
    const std::string query = fillLogQuery(settings.lokiQueries.kernel, {{"node", node}});
    auto lines = fetchLogLines(loki, query, from, to, node + " kernel: ");
    if (!lines) {
      sources.gaps.push_back({"Loki's kernel lines", lines.error().message, {}});
      return;
    }
    if (!lines->empty())
      sources.texts.push_back({fmt::format("nodes/{}/loki/kernel.log", node), std::move(*lines), "node"});
  }
}

}  // namespace

GpuSelection gpusOfReport(const Report& report) {
  GpuSelection gpus{.space = report.run.space};
  bool knowsAll = true;
  for (const Allocation& place : report.allocation) {
    for (const Device& device : place.devices)
      gpus.uuids.insert(device.parentUuid.empty() ? device.uuid : device.parentUuid);
    knowsAll = knowsAll && !place.devices.empty();
    gpus.pods.insert(place.pod);
    gpus.nodes.insert(place.node);
  }
  gpus.nodes.insert(report.verdict.node);
  if (gpus.uuids.erase("") > 0 || (!knowsAll && report.run.scheduler != Scheduler::kKubernetes)) gpus.uuids.clear();
  gpus.pods.erase("");
  gpus.nodes.erase("");
  return gpus;
}

Sources fetchMonitoring(const Report& report, const Settings& settings, Instant now) {
  using std::chrono::minutes;
  Sources sources;
  const GpuSelection gpus = gpusOfReport(report);
  if (gpus.nodes.empty()) return sources;
  // A collective can wait half an hour before it says so, and a counter needs a sample from before it rose.
  const Instant end = report.run.end ? report.verdict.time.value_or(*report.run.end) : now;
  const Instant from = std::max(report.run.start.value_or(Instant()) - minutes(5), end - minutes(60));
  const Instant to = std::max(std::min(now, end + minutes(5)), from);
  if (!settings.prometheus.url.empty()) {
    const ServiceClient prometheus("Prometheus", settings.prometheus, settings.path);
    std::string warning;
    if (const auto series = fetchGpuSeries(prometheus, gpus, from, to, warning)) {
      sources.texts.push_back({"prometheus.json", formatJson(*series), "node"});
    } else {
      sources.gaps.push_back({"The GPUs' series", series.error().message, {}});
    }
    if (!warning.empty())
      sources.gaps.push_back({"Some of the GPUs' series", "Prometheus warns: " + shortened(warning, 300), {}});
  }
  if (!settings.loki.url.empty()) addKernelLines(report.verdict.node, gpus, settings, from, to, sources);
  return sources;
}

Result<std::string> fetchPodLogFromLoki(const Settings& settings, const std::string& space, const std::string& pod,
                                        Instant from, Instant to) {
  return fetchLogLines({"Loki", settings.loki, settings.path},
                       fillLogQuery(settings.lokiQueries.pod, {{"namespace", space}, {"pod", pod}}),
                       std::max(from, to - std::chrono::days(7)), to);
}

}  // namespace inquest
