#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "diagnosis/usage/leads.h"
#include "diagnosis/usage/spells.h"

namespace inquest::slow {
namespace {

/// What a device is held against: itself earlier, or others of its model.
struct GpuNorm {
  double clock = 0;
  double power = 0;
  double link = 0;
  bool isOfPeers = false;
};

GpuNorm normOf(const GpuSignals& gpu, Stretch stretch) {
  return {medianOf(within(gpu.clock, stretch), &Cell::mean), medianOf(within(gpu.power, stretch), &Cell::mean),
          medianOf(within(gpu.link, stretch), &Cell::mean)};
}

GpuNorm normOfPeers(const Signals& signals, const GpuSignals& gpu, Stretch stretch) {
  constexpr size_t kEnoughPeers = 32;
  std::vector<GpuNorm> norms;
  const size_t stride = std::max<size_t>(1, signals.gpus.size() / kEnoughPeers);
  for (size_t index = 0; index < signals.gpus.size(); index += stride) {
    const GpuSignals& peer = signals.gpus[index];
    if (&peer != &gpu && peer.used.device.model == gpu.used.device.model) norms.push_back(normOf(peer, stretch));
  }
  const auto middle = [&](double GpuNorm::* field) {
    std::vector<double> values;
    for (const GpuNorm& norm : norms) {
      if (norm.*field > 0) values.push_back(norm.*field);
    }
    return medianOf(std::move(values));
  };
  return {middle(&GpuNorm::clock), middle(&GpuNorm::power), middle(&GpuNorm::link), true};
}

bool isMostlySet(const Track& flag, Stretch stretch) {
  const Cells cells = within(flag, stretch);
  return samplesIn(cells) >= 2 && meanOf(cells) >= 0.5;
}

std::string nameGpu(const UsedDevice& used) {
  const std::string name = used.device.index ? std::to_string(*used.device.index) : deviceKey(used.device);
  return (used.device.index || used.device.known() ? "GPU " + name : "A GPU") +
         (used.node.empty() ? "" : " on " + used.node);
}

Lead gpuLead(SlowCause cause, const GpuSignals& gpu, Stretch stretch, std::string evidence, std::string confirm) {
  Lead lead{cause,          stretch,       false,          std::move(evidence), std::move(confirm),
            gpu.used.ranks, gpu.used.node, gpu.used.device};
  std::ranges::sort(lead.ranks);
  return lead;
}

std::optional<Lead> throttleOf(const GpuSignals& gpu, Stretch stretch, const GpuNorm& norm, double ratio) {
  const GpuNorm now = normOf(gpu, stretch);
  if (now.clock <= 0 || now.clock > 0.9 * norm.clock) return std::nullopt;
  const bool isThrottled = isMostlySet(gpu.throttled, stretch);
  if (!isThrottled) {
    // A healthy GPU meets its power cap when it is given more work. Then it draws more, and its clock falls too little
    // to account for the delay.
    const bool isWorkingHarder = norm.power > 0 && now.power > 1.05 * norm.power;
    const bool accountsForIt = norm.clock / now.clock - 1 >= std::max(0.2, (ratio - 1) / 2);
    if (!isMostlySet(gpu.capped, stretch) || isWorkingHarder || !accountsForIt) return std::nullopt;
  }
  return gpuLead(
      SlowCause::kThrottle, gpu, stretch,
      fmt::format("{} was {}, with its clock at {} against {} {}.", nameGpu(gpu.used),
                  isThrottled ? "throttled" : "at its power cap", formatQuantity(now.clock, "megahertz"),
                  formatQuantity(norm.clock, "megahertz"), norm.isOfPeers ? "on its peers" : "before"),
      "Under load, `nvidia-smi -q -d PERFORMANCE,TEMPERATURE,POWER` (or `amd-smi metric`) on that node gives "
      "the reason. In a profile, the same kernels should take longer on that GPU than on its peers.");
}

std::optional<Lead> narrowingOf(const GpuSignals& gpu, Stretch stretch, const GpuNorm& norm) {
  const Cells cells = within(gpu.link, stretch);
  const double width = medianOf(cells, &Cell::high);
  if (samplesIn(cells) < 2 || width <= 0 || width > 0.75 * norm.link) return std::nullopt;
  return gpuLead(
      SlowCause::kLink, gpu, stretch,
      fmt::format("The PCIe link of {} was x{:.0f}, against x{:.0f} {}.", nameGpu(gpu.used), width, norm.link,
                  norm.isOfPeers ? "on its peers" : "before"),
      "Under load, compare LnkSta with LnkCap in `lspci -vv` on that node. In a profile, copies between host "
      "and device should take longer on that GPU than on its peers.");
}

/// The clock of its peers over its own, where it was held back.
Track clockDeficits(const GpuSignals& gpu, Cells peers) {
  Track ratios = gpu.clock;
  const auto isSet = [](const Track& flag, int bucket) { return !flag.empty() && nearest(flag, bucket).mean >= 0.5; };
  for (Cell& cell : ratios) {
    const bool isHeldBack = cell.mean >= 1 && (isSet(gpu.throttled, cell.at) || isSet(gpu.capped, cell.at));
    cell.mean = isHeldBack ? nearest(peers, cell.at).mean / cell.mean : 1;
  }
  return ratios;
}

}  // namespace

std::vector<const GpuSignals*> gpusOfRank(const Signals& signals, int rank) {
  // Ranks often leave an idle context on GPU 0, so a rank's own devices are those that it shares least.
  std::vector<const GpuSignals*> gpus;
  for (const GpuSignals& gpu : signals.gpus) {
    if (std::ranges::find(gpu.used.ranks, rank) == gpu.used.ranks.end()) continue;
    if (!gpus.empty() && gpu.used.ranks.size() < gpus.front()->used.ranks.size()) gpus.clear();
    if (gpus.empty() || gpu.used.ranks.size() == gpus.front()->used.ranks.size()) gpus.push_back(&gpu);
  }
  return gpus;
}

std::optional<Lead> gpuTroubleIn(const Signals& signals, const Lead& slow, double ratio) {
  constexpr size_t kEnoughRanks = 16;
  std::vector<const GpuSignals*> gpus;
  for (size_t index = 0; index < std::min(slow.ranks.size(), kEnoughRanks); ++index)
    std::ranges::copy(gpusOfRank(signals, slow.ranks[index]), std::back_inserter(gpus));
  if (slow.ranks.empty())
    std::ranges::transform(signals.gpus, std::back_inserter(gpus), [](auto& gpu) { return &gpu; });
  std::optional<Lead> first;
  size_t others = 0;
  for (const GpuSignals* gpu : gpus) {
    const GpuNorm norm =
        slow.isFromStart ? normOfPeers(signals, *gpu, slow.stretch) : normOf(*gpu, slow.stretch.before());
    auto lead = throttleOf(*gpu, slow.stretch, norm, ratio);
    if (!lead) lead = narrowingOf(*gpu, slow.stretch, norm);
    if (!first) {
      first = std::move(lead);
    } else if (lead && lead->cause == first->cause) {
      ++others;
    }
  }
  if (!first) return std::nullopt;
  if (others > 0) first->evidence += fmt::format(" The same holds for {}.", counted(others, "other GPU"));
  if (!slow.ranks.empty()) first->ranks = slow.ranks;
  if (!slow.evidence.empty()) first->evidence = slow.evidence + " " + first->evidence;
  first->isFromStart = slow.isFromStart;
  return first;
}

std::vector<Lead> findThrottledGpus(const Signals& signals) {
  constexpr double kLeastSeconds = 240;
  constexpr size_t kEnoughLeads = 64;
  std::map<std::string, std::vector<const Track*>> clocksByModel;
  for (const GpuSignals& gpu : signals.gpus) {
    if (!gpu.clock.empty()) clocksByModel[gpu.used.device.model].push_back(&gpu.clock);
  }
  std::map<std::string, Track> usualClocks;
  for (const auto& [model, clocks] : clocksByModel) {
    // Of two devices, the slower one's peer is the faster.
    const Spread spread = spreadOf(clocks);
    usualClocks[model] = clocks.size() <= 2 ? spread.highest : spread.peers;
  }
  std::vector<Lead> leads;
  for (const GpuSignals& gpu : signals.gpus) {
    if (gpu.clock.empty() || leads.size() >= kEnoughLeads) continue;
    for (const Stretch stretch : findExcesses(clockDeficits(gpu, usualClocks[gpu.used.device.model]), 1.2)) {
      if (signals.grid.seconds(stretch.length()) < kLeastSeconds) continue;
      // With no delay to account for, a power cap must have taken a third of the clock.
      auto lead = throttleOf(gpu, stretch, normOfPeers(signals, gpu, stretch), 2);
      if (!lead) continue;
      lead->isFromStart = signals.pace.empty() ? stretch.first == gpu.clock.front().at
                                               : 10 * within(signals.pace, stretch).size() >= 9 * signals.pace.size();
      leads.push_back(std::move(*lead));
    }
  }
  return leads;
}

}  // namespace inquest::slow
