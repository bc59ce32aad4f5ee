#include "diagnosis/usage/spells.h"

#include <algorithm>
#include <cmath>

namespace inquest::slow {
namespace {

/// A spell opens when `needed` of `length` consecutive cells are high.
struct Quorum {
  size_t length = 10;
  size_t needed = 8;
};

/// A cell that is the mean of many samples is better evidence, and on a long run ten of them are a day.
Quorum quorumFor(Cells cells) {
  constexpr double kMany = 100;
  return samplesIn(cells) >= kMany * static_cast<double>(cells.size()) ? Quorum{4, 4} : Quorum{};
}

/// The spell that opens at the first of `cells`, if one does.
Cells spellAtFront(Cells cells, double base, double rise, Quorum quorum) {
  if (cells.size() < quorum.length || cells.front().mean <= base + rise) return {};
  const Cells opening = cells.first(quorum.length);
  const auto high = std::ranges::count_if(opening, [&](const Cell& cell) { return cell.mean > base + rise; });
  if (static_cast<size_t>(high) < quorum.needed) return {};
  // It is the run of cells in which those nearer the new level most outnumber those nearer the old.
  const double border = base + std::max(0.6 * rise, (medianOf(opening, &Cell::mean) - base) / 2);
  Cells best;
  int bestLead = 0;
  int lead = 0;
  for (size_t index = 0, start = 0; index < cells.size() && bestLead - lead < std::ssize(opening); ++index) {
    lead += cells[index].mean > border ? 1 : -1;
    if (lead > bestLead) {
      bestLead = lead;
      best = cells.subspan(start, index + 1 - start);
    }
    if (lead > 0) continue;
    if (index >= quorum.length) break;
    lead = 0;
    start = index + 1;
  }
  return best.size() >= quorum.needed ? best : opening;
}

Track inBlocksOf(Cells cells, size_t size) {
  Track blocks;
  blocks.reserve(cells.size() / size);
  for (size_t first = 0; first + size <= cells.size(); first += size) {
    const Cells part = cells.subspan(first, size);
    const auto mean = static_cast<float>(meanOf(part));
    blocks.push_back({part.front().at, mean, mean, mean, static_cast<float>(samplesIn(part))});
  }
  return blocks;
}

/// A standard deviation from the differences of neighbours, which a shift of level leaves alone.
double noiseOf(Cells cells) {
  std::vector<double> jumps;
  jumps.reserve(cells.size());
  for (size_t index = 1; index < cells.size(); ++index)
    jumps.push_back(std::abs(cells[index].mean - cells[index - 1].mean));
  return 1.05 * medianOf(std::move(jumps));
}

/// The run of cells that lies furthest over half of the shift. One outlier counts for little.
Cells coreOf(Cells cells, double base, double shift) {
  Cells best = cells;
  double bestSum = 0;
  double sum = 0;
  for (size_t index = 0, start = 0; index < cells.size(); ++index) {
    sum += std::min(cells[index].mean - base, 3 * shift) - shift / 2;
    if (sum > bestSum) {
      bestSum = sum;
      best = cells.subspan(start, index + 1 - start);
    } else if (sum <= 0) {
      sum = 0;
      start = index + 1;
    }
  }
  return best;
}

/// By `rise`, and by more than chance would give.
bool standsOver(Cells spell, Cells calm, double rise, double noise) {
  constexpr double kSigmas = 6;
  constexpr size_t kLongSpell = 20;
  const double level = medianOf(spell, &Cell::mean);
  // Noise with a heavy tail makes short spells, at a level that the calm part has often reached.
  const auto asHigh = std::ranges::count_if(calm, [&](const Cell& cell) { return cell.mean >= level; });
  if (spell.size() < kLongSpell && asHigh > 3 + std::ssize(calm) / 25) return false;
  const double shift = level - medianOf(calm, &Cell::mean);
  const double error = std::max(noise, noiseOf(calm)) *
                       std::sqrt(1 / static_cast<double>(calm.size()) + 1 / static_cast<double>(spell.size()));
  return shift > std::max(rise, kSigmas * error) && typicalOf(spell) - typicalOf(calm) > rise;
}

std::vector<Stretch> risesAtScale(Cells cells, size_t size, double leastRise) {
  constexpr size_t kLeastBaseline = 5;
  const Track blocks = inBlocksOf(cells, size);
  const Quorum quorum = size > 3 ? Quorum{5, 5} : quorumFor(cells);
  const double noise = noiseOf(blocks);
  std::vector<Stretch> rises;
  Track calm;
  for (size_t index = 0; index < blocks.size(); ++index) {
    const double base = medianOf(calm, &Cell::mean);
    const double rise = std::max(kMaterial * base, leastRise);
    const Cells spell =
        calm.size() < kLeastBaseline ? Cells() : spellAtFront(Cells(blocks).subspan(index), base, rise, quorum);
    if (spell.empty() || !standsOver(spell, calm, rise, noise)) {
      calm.push_back(blocks[index]);
      continue;
    }
    const Cells whole = cells.subspan(static_cast<size_t>(spell.data() - blocks.data()) * size, spell.size() * size);
    Stretch core = extentOf(coreOf(whole, base, medianOf(spell, &Cell::mean) - base));
    // What comes before the core is noise, or a first and smaller shift.
    const Cells onset = within(spell, core.before());
    if (onset.size() >= quorum.length && standsOver(onset, calm, rise, noise)) core.first = onset.front().at;
    if (2 * within(whole, core).size() < quorum.length * size) continue;
    rises.push_back(core);
    index = std::max(index, within(blocks, {0, core.last}).size() - 1);
  }
  return rises;
}

std::vector<Stretch> joinNear(std::vector<Stretch> stretches) {
  std::ranges::sort(stretches, {}, &Stretch::first);
  std::vector<Stretch> joined;
  for (Stretch stretch : stretches) {
    // The shorter one sets the gap, so that a blip does not drag a long spell's start or end.
    while (!joined.empty() &&
           stretch.first - joined.back().last <= std::min(stretch.length(), joined.back().length())) {
      stretch = stretch.joined(joined.back());
      joined.pop_back();
    }
    joined.push_back(stretch);
  }
  return joined;
}

}  // namespace

std::vector<Stretch> findRises(Cells cells, double leastRise) {
  std::vector<Stretch> rises;
  // Stalls that come and go show only in longer blocks, whose edges are less exact.
  for (const size_t size : {1U, 3U, 6U, 12U}) {
    for (const Stretch coarse : risesAtScale(cells, size, leastRise)) {
      int known = 0;
      for (const Stretch fine : rises) known += fine.overlap(coarse);
      if (known < 0.7 * coarse.length()) rises.push_back(coarse);
    }
    rises = joinNear(std::move(rises));
  }
  return rises;
}

std::vector<Stretch> findExcesses(Cells ratios, double limit) {
  const Quorum quorum = quorumFor(ratios);
  std::vector<Stretch> excesses;
  for (size_t index = 0; index < ratios.size(); ++index) {
    const Cells spell = spellAtFront(ratios.subspan(index), 1, limit - 1, quorum);
    if (spell.empty()) continue;
    excesses.push_back(extentOf(spell));
    index = static_cast<size_t>(&spell.back() - ratios.data());
  }
  return joinNear(std::move(excesses));
}

}  // namespace inquest::slow
