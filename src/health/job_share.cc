#include "health/job_share.h"

#include "base/text.h"
#include "health/node_checker.h"
#include "store/history.h"

namespace inquest {
namespace {

std::string linesBetween(std::string_view log, std::optional<Instant> start, Instant end) {
  std::string kept;
  for (const std::string_view line : split(log, '\n')) {
    const auto time = instantAt(Json(line.substr(0, line.find(' '))), "");
    // A recorded boot time is good to a second.
    if (start && time >= *start - std::chrono::seconds(1) && time <= end + std::chrono::minutes(1))
      kept.append(line).append("\n");
  }
  return kept;
}

}  // namespace

JsonArray kernelFaultsOf(const NodeHealth& health) {
  JsonArray faults;
  for (const CheckResult& result : health.results) {
    if (result.check == "kernel_log" && result.grade == Grade::kFault)
      faults.emplace_back(
          JsonObject{{"rule", result.rule}, {"pci", orNull(result.device.pci)}, {"time", orNull(result.time)}});
  }
  return faults;
}

NodeFiles shareOf(const NodeFiles& look, std::span<const Json> kernelFaults, const JsonObject& job,
                  const std::vector<Episode>& episodes) {
  Json snapshot = snapshotIn(look);
  JsonObject& fields = snapshot.as_object();
  for (const std::string_view vendor : {"nvidia", "amd"}) {
    if (!fields.contains(vendor) || !valueAt(fields[vendor], "gpus").is_array()) continue;
    for (Json& gpu : fields[vendor].at("gpus").as_array()) {
      if (gpu.is_object()) gpu.as_object().erase("held_by");
    }
  }
  fields["job"] = job;
  const auto start = instantAt(snapshot, "job.start");
  JsonArray earlier;
  std::ranges::copy_if(kernelFaults, std::back_inserter(earlier),
                       [&](const Json& fault) { return !start || instantAt(fault, "time") < start; });
  fields["earlier_faults"] = std::move(earlier);
  NodeFiles share{look.node, look.time, {{std::string(kSnapshotFile), formatJson(snapshot)}}};
  std::string kernel;
  for (const CollectedFile& file : std::span(look.files).subspan(1)) {
    if (file.source == kKernelFile) {
      kernel = file.text;
    } else {
      share.files.push_back(file);
    }
  }
  std::vector<Episode> wiped;
  std::ranges::copy_if(episodes, std::back_inserter(wiped),
                       [&](const Episode& episode) { return !contains(kernel, episode.text); });
  kernel = linesBetween(kernelLinesOf(wiped, look.node) + kernel, start, look.time);
  if (!kernel.empty()) share.files.push_back({std::string(kKernelFile), std::move(kernel)});
  return share;
}

}  // namespace inquest
