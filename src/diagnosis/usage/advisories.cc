#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "diagnosis/usage/track.h"
#include "diagnosis/usage/usage_findings.h"

namespace inquest::slow {
namespace {

constexpr double kHeadroom = 1.2;
constexpr double kBytesInGib = 1U << 30U;

struct Advising {
  const Usage& usage;
  Grid grid;
  std::optional<Scheduler> scheduler;
  bool hasEnded = false;
  bool hasFailed = false;
};

/// What a node or pod used of one resource, and its limit.
struct Allowance {
  std::string node;
  std::string pod;
  Track used;
  double limit = 0;
  size_t ranks = 0;
};

/// The sum at each cell of the longest. Ranks are sampled at different moments, so each is read at its nearest.
Track summed(const std::vector<Track>& tracks) {
  Track total = *std::ranges::max_element(tracks, {}, [](const Track& track) { return track.size(); });
  for (Cell& cell : total) {
    cell = {cell.at, 0, 0, 0, cell.count};
    for (const Track& track : tracks) {
      const Cell& part = nearest(track, cell.at);
      cell.mean += part.mean;
      cell.low += part.low;
      cell.high += part.high;
    }
  }
  return total;
}

std::vector<Allowance> allowancesOf(const Advising& run, const std::string& metric) {
  struct Parts {
    std::vector<Track> ofRanks;
    Track whole;
    double limit = 0;
  };
  const std::string limitMetric = metric + "_limit";
  std::map<std::pair<std::string, std::string>, Parts> byPlace;
  for (const Series& series : run.usage.series) {
    const SeriesKey& key = series.key;
    if (key.scope != Measures::kRun || (key.metric != metric && key.metric != limitMetric)) continue;
    Track track = run.grid.trackOf(series);
    if (track.empty()) continue;
    Parts& parts = byPlace[{key.node, key.pod}];
    if (key.metric == limitMetric) {
      parts.limit = std::max<double>(parts.limit, track.back().high);
    } else if (key.rank < 0) {
      poolInto(parts.whole, std::move(track));
    } else {
      parts.ofRanks.push_back(std::move(track));
    }
  }
  std::vector<Allowance> allowances;
  for (auto& [place, parts] : byPlace) {
    if (parts.whole.empty() && parts.ofRanks.empty()) continue;
    allowances.push_back({place.first, place.second,
                          parts.whole.empty() ? summed(parts.ofRanks) : std::move(parts.whole), parts.limit,
                          parts.ofRanks.size()});
  }
  return allowances;
}

/// " on gpu-004", " in pod x", or nothing.
std::string whereIs(const Allowance& allowance) {
  if (!allowance.pod.empty()) return " in pod " + allowance.pod;
  return allowance.node.empty() ? "" : " on " + allowance.node;
}

std::string memoryRequest(const Advising& run, double bytes) {
  const double gibibytes = std::max(1.0, std::ceil(bytes / kBytesInGib));
  if (run.scheduler == Scheduler::kSlurm) return fmt::format("`--mem={:.0f}G`", gibibytes);
  if (run.scheduler == Scheduler::kKubernetes) return fmt::format("`memory: {:.0f}Gi`", gibibytes);
  return fmt::format("{:.0f} GiB", gibibytes);
}

std::string cpuRequest(const Advising& run, double cores, size_t ranks) {
  if (run.scheduler == Scheduler::kSlurm) {
    const double each = std::max(1.0, std::ceil(cores / static_cast<double>(std::max<size_t>(ranks, 1))));
    return fmt::format("`--cpus-per-task={:.0f}`{}", each, ranks > 0 ? "" : " (divided by the tasks on a node)");
  }
  const double whole = std::max(1.0, std::ceil(cores));
  return run.scheduler == Scheduler::kKubernetes ? fmt::format("`cpu: {:.0f}`", whole) : formatQuantity(whole, "cores");
}

std::string deviceRequest(const Advising& run, const Device& device, bool isTpu, size_t count) {
  if (run.scheduler == Scheduler::kSlurm && !isTpu) return fmt::format("`--gres=gpu:{}`", count);
  if (run.scheduler != Scheduler::kKubernetes || device.dra) return counted(count, isTpu ? "TPU chip" : "GPU");
  const std::string_view gpu = containsAny(device.model, {"AMD", "Instinct"}) ? "amd.com/gpu" : "nvidia.com/gpu";
  return fmt::format("`{}: {}`", isTpu ? "google.com/tpu" : gpu, count);
}

std::optional<Note> adviseOnIdleDevices(const Advising& run) {
  constexpr double kLeastSeconds = 600;
  constexpr double kIdlePercent = 5;
  std::map<std::pair<std::string, std::string>, Track> loads;
  bool isTpu = false;
  for (const Series& series : run.usage.series) {
    if (!isOneOf(series.key.metric, {"gpu_utilization", "tpu_duty_cycle"})) continue;
    isTpu = series.key.metric == "tpu_duty_cycle";
    poolInto(loads[{series.key.node, series.key.device}], run.grid.trackOf(series));
  }
  std::vector<const UsedDevice*> idle;
  std::map<std::string, size_t> busyByNode;
  size_t held = 0;
  size_t mostBusy = 0;
  int shortest = Stretch().length();
  for (const UsedDevice& used : run.usage.devices) {
    if (!used.isHeld) continue;
    ++held;
    const Track& load = loads[{used.node, deviceKey(used.device)}];
    // A device that was not measured is not known to be idle.
    if (load.size() < 2 || run.grid.seconds(extentOf(load).length()) < kLeastSeconds || meanOf(load) >= 1 ||
        std::ranges::max(load, {}, &Cell::mean).mean >= kIdlePercent) {
      mostBusy = std::max(mostBusy, ++busyByNode[used.node]);
      continue;
    }
    idle.push_back(&used);
    shortest = std::min(shortest, extentOf(load).length());
  }
  if (idle.empty()) return std::nullopt;
  const std::string_view noun = isTpu ? "TPU chip" : "GPU";
  Note note;
  note.text = fmt::format("{} of the run's {} stayed idle for {}", idle.size(), counted(held, noun),
                          formatSpan(run.grid.span(shortest)));
  const std::string request = deviceRequest(run, idle.front()->device, isTpu, mostBusy);
  if (mostBusy == 0) {
    note.why = fmt::format("Check that the program uses a {}; if it needs none, request none.", noun);
  } else if (std::ranges::all_of(idle, [&](const UsedDevice* used) { return !busyByNode.contains(used->node); })) {
    note.why = fmt::format("Only {} did any work. Request that many with {} each, or start ranks on the others.",
                           counted(busyByNode.size(), "node"), request);
  } else {
    note.why =
        fmt::format("No node used more than {}. Request {}, or start a rank for each {}.", mostBusy, request, noun);
  }
  if (std::ranges::all_of(idle, [&](const UsedDevice* used) { return used->node == idle.front()->node; }))
    note.node = idle.front()->node;
  if (idle.size() == 1) note.device = idle.front()->device;
  return note;
}

/// The busiest place, if even that used under half of its limit and the rest is worth giving back.
const Allowance* overSized(const Advising& run, const std::vector<Allowance>& allowances, double leastSpare) {
  const auto busiest = std::ranges::max_element(allowances, {}, [](const Allowance& one) { return peakOf(one.used); });
  if (busiest == allowances.end()) return nullptr;
  // A run that ended within a minute has hardly shown what it needs.
  if (run.grid.seconds(extentOf(busiest->used).length()) < (run.hasEnded && !run.hasFailed ? 60 : 1800)) return nullptr;
  const double peak = peakOf(busiest->used);
  return peak > 0 && 2 * peak < busiest->limit && busiest->limit - kHeadroom * peak >= leastSpare ? &*busiest : nullptr;
}

Note overSizedNote(std::string_view what, const Allowance& most, std::string_view unit, const std::string& request) {
  return {fmt::format("{} peaked at {} of the {} allowed{}", what, formatQuantity(peakOf(most.used), unit),
                      formatQuantity(most.limit, unit), whereIs(most)),
          fmt::format("A smaller request is scheduled sooner. {} covers the peak and 20% more.", request), most.node};
}

/// Bytes a second, if memory rose at much the same rate all through the run's later two thirds.
std::optional<double> steadyGrowthOf(const Advising& run, Cells used) {
  constexpr size_t kParts = 5;
  constexpr double kLeastSeconds = 600;
  const Cells recent = used.subspan(used.size() / 3);
  if (recent.size() < 3 * kParts || run.grid.seconds(extentOf(used).length()) < kLeastSeconds) return std::nullopt;
  const size_t size = recent.size() / kParts;
  std::vector<double> rates;
  rates.reserve(kParts);
  for (size_t part = 1; part < kParts; ++part) {
    const Cells later = recent.last(size * part).first(size);
    const Cells earlier = recent.last(size * (part + 1)).first(size);
    rates.push_back((medianOf(later, &Cell::mean) - medianOf(earlier, &Cell::mean)) /
                    run.grid.seconds(later[size / 2].at - earlier[size / 2].at));
  }
  const double rate = medianOf(rates);
  const double level = medianOf(recent, &Cell::mean);
  const bool isSteady = std::ranges::min(rates) > rate / 2 && rates.front() > 0.7 * rates.back();
  // The parts' medians would miss a plateau that began within the last of them.
  const Cells last = recent.last(size);
  const bool stillRises = meanOf(last.last(size / 2)) > meanOf(last.first(size / 2));
  if (!isSteady || !stillRises || rate * run.grid.seconds(extentOf(recent).length()) <= 0.05 * level)
    return std::nullopt;
  return rate;
}

std::optional<Note> adviseOnGrowth(const Advising& run, const std::vector<Allowance>& allowances) {
  // A line says little about times much further off than the stretch that it was drawn through.
  constexpr double kFurthestRunLengths = 10;
  std::optional<Note> note;
  double soonest = std::chrono::duration<double>(std::chrono::days(365)).count();
  for (const Allowance& one : allowances) {
    const auto rate = steadyGrowthOf(run, one.used);
    if (!rate || one.limit <= 0) continue;
    const double now = one.used.back().mean;
    const double seen = run.grid.seconds(extentOf(one.used).length());
    const double left = std::max(0.0, (one.limit - now) / *rate);
    if (left > kFurthestRunLengths * seen || left >= soonest) continue;
    soonest = left;
    const auto span = std::chrono::round<Duration>(std::chrono::duration<double>(left));
    const Instant then = run.grid.timeOf(one.used.back().at + 1) + span;
    const std::string when = run.hasEnded
                                 ? fmt::format("would have reached the limit {} after the run ended", formatSpan(span))
                                 : fmt::format("reaches the limit in {}, at about {} {} UTC", formatSpan(span),
                                               formatDate(then), formatClock(then).substr(0, 5));
    note = Note{fmt::format("Host memory grew steadily by {} an hour{}, to {} of the {} allowed",
                            formatQuantity(*rate * 3600, "bytes"), whereIs(one), formatQuantity(now, "bytes"),
                            formatQuantity(one.limit, "bytes")),
                fmt::format("At that rate it {}. Look for something kept from every step, such as tensors in a list. "
                            "Until then, {} would last a run twice as long.",
                            when, memoryRequest(run, std::max(one.limit, kHeadroom * (now + *rate * seen)))),
                one.node};
  }
  return note;
}

}  // namespace
}  // namespace inquest::slow

namespace inquest {

std::vector<Note> adviseOnUsage(const Usage& usage, std::optional<Scheduler> scheduler, bool hasEnded, bool hasFailed) {
  using namespace slow;
  const Advising run{usage, Grid(usage), scheduler, hasEnded, hasFailed};
  std::vector<Note> notes;
  if (auto idle = adviseOnIdleDevices(run)) notes.push_back(std::move(*idle));

  // With no scheduler a limit is the machine's size, which nobody requested.
  const bool isRequested = scheduler && scheduler != Scheduler::kNone;
  const std::vector<Allowance> memory = allowancesOf(run, "memory");
  if (auto growth = adviseOnGrowth(run, memory)) {
    notes.push_back(std::move(*growth));
  } else if (const Allowance* most = overSized(run, memory, 4 * kBytesInGib); isRequested && most != nullptr) {
    notes.push_back(overSizedNote("Host memory", *most, "bytes", memoryRequest(run, kHeadroom * peakOf(most->used))));
  }
  const std::vector<Allowance> cpu = allowancesOf(run, "cpu");
  if (const Allowance* most = overSized(run, cpu, 4); isRequested && most != nullptr)
    notes.push_back(
        overSizedNote("CPU use", *most, "cores", cpuRequest(run, kHeadroom * peakOf(most->used), most->ranks)));
  return notes;
}

}  // namespace inquest
