#include "fleet/hazard_model.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace inquest {
namespace {

using Trial = HazardModel::Trial;

constexpr double kMinuteInDays = 1.0 / 1440;
constexpr std::array<double, 8> kAgeEdges = {0,
                                             kMinuteInDays,
                                             3 * kMinuteInDays,
                                             kLaunchDays,
                                             30 * kMinuteInDays,
                                             90 * kMinuteInDays,
                                             270 * kMinuteInDays,
                                             810 * kMinuteInDays};
constexpr size_t kLaunchBins = 3;

// What a node's rate is taken to be before any evidence: half a failure in a hundred days.
constexpr double kPriorFailures = 0.5;
constexpr double kPriorNodeDays = 100;

double inDays(Duration span) { return std::chrono::duration<double, std::chrono::days::period>(span).count(); }
double nodesOf(const Trial& trial) { return static_cast<double>(trial.attempt->nodes.size()); }
size_t sizeClassOf(const Trial& trial) { return trial.attempt->nodes.size() > 1 ? 1 : 0; }
size_t periodOf(const Trial& trial) { return trial.ageBin < kLaunchBins ? 0 : 1; }

double timeInBin(const Trial& trial, size_t bin) {
  return (bin == trial.ageBin ? trial.length : kAgeEdges.at(bin + 1)) - kAgeEdges.at(bin);
}

size_t numberOfName(std::unordered_map<std::string_view, size_t>& numbers, std::string_view name) {
  return numbers.try_emplace(name, numbers.size()).first->second;
}

/// An error that a program causes on every rank is often pinned on the first.
double symptomOddsOf(const PastAttempt& attempt) {
  constexpr double kOfDeviceSymptom = 2;
  constexpr double kOfVagueSymptom = 0.7;
  if (attempt.symptom != Symptom::kDevice) return attempt.symptom ? kOfVagueSymptom : 1;
  if (attempt.suspectNode.empty()) return kOfDeviceSymptom;
  const double onFirst = attempt.suspectNode == attempt.nodes.front() ? static_cast<double>(attempt.nodes.size()) : 0;
  return kOfDeviceSymptom / (0.5 + 0.5 * onFirst);
}

/// The program's failures, and those that the fleet's rates would give it, at the launch and later.
struct Tally {
  std::array<double, 2> seen{};
  std::array<double, 2> expected{};

  void add(const Tally& other) {
    for (size_t period = 0; period < 2; ++period) {
      seen.at(period) += other.seen.at(period);
      expected.at(period) += other.expected.at(period);
    }
  }
};

/// From what `whole` has besides `part`. The less the `trust`, the more a few failures move it.
double updatedMultiplier(double multiplier, double trust, const Tally& whole, const Tally& part, size_t period) {
  const double seen = std::max(whole.seen.at(period) - part.seen.at(period), 0.0);
  const double expected = std::max(whole.expected.at(period) - part.expected.at(period), 0.0);
  return multiplier * (trust + seen) / (trust + multiplier * expected);
}

/// One rate for the nodes of some trials, with the other hazards held as they are.
struct RateFit {
  /// For each failure, the hazards other than the nodes', per node.
  std::vector<double> others;
  double nodeDays = 0;

  double bestRate() const {
    double rate = kPriorFailures / kPriorNodeDays;
    for (int round = 0; round < 60; ++round) {
      double share = 0;
      for (const double other : others) share += rate / (rate + other);
      rate = (kPriorFailures + share) / (kPriorNodeDays + nodeDays);
    }
    return rate;
  }
  double logLikelihood(double rate) const {
    double sum = -rate * nodeDays;
    for (const double other : others) sum += std::log(rate + other);
    return sum;
  }
};

}  // namespace

HazardModel::HazardModel(std::span<const PastAttempt> attempts) {
  std::unordered_map<std::string_view, size_t> recipes;
  std::unordered_map<std::string_view, size_t> drivers;
  const Instant origin = attempts.empty() ? Instant() : std::ranges::min(attempts, {}, &PastAttempt::start).start;
  trials_.reserve(attempts.size());
  for (const PastAttempt& attempt : attempts) {
    if (attempt.nodes.empty()) continue;
    Trial trial{.attempt = &attempt,
                .start = inDays(attempt.start - origin),
                .length = inDays(std::max<Duration>(attempt.end - attempt.start, std::chrono::seconds(1))),
                .counts = attempt.mayBeHardware(),
                .symptomOdds = symptomOddsOf(attempt),
                .recipe = numberOfName(recipes, attempt.recipe.empty() ? attempt.run : attempt.recipe),
                .driver = numberOfName(drivers, attempt.driver),
                .isFirst = trials_.empty() || trials_.back().attempt->run != attempt.run};
    trial.ageBin = static_cast<size_t>(std::ranges::lower_bound(kAgeEdges, trial.length) - kAgeEdges.begin() - 1);
    trial.programShare = trial.counts ? 1 : 0;
    days_ = std::max(days_, trial.start + trial.length);
    nodeDays_.resize(drivers.size());
    nodeDays_[trial.driver] += nodesOf(trial) * trial.length;
    for (size_t bin = 0; trial.isFirst && bin <= trial.ageBin; ++bin)
      exposure_.at(sizeClassOf(trial)).at(bin) += timeInBin(trial, bin);
    trials_.push_back(trial);
  }
  recipes_ = recipes.size();
  driverNames_.resize(drivers.size());
  for (const auto& [name, number] : drivers) driverNames_[number] = name;
  nodeRates_.assign(drivers.size(), kPriorFailures / kPriorNodeDays);
  numberBursts();
}

/// A sweep shares its mistakes.
void HazardModel::numberBursts() {
  std::vector<std::tuple<size_t, double, size_t>> firsts;
  for (size_t index = 0; index < trials_.size(); ++index) {
    if (trials_[index].isFirst) firsts.emplace_back(trials_[index].recipe, trials_[index].start, index);
  }
  std::ranges::sort(firsts);
  const Trial* last = nullptr;
  for (const auto& [recipe, start, index] : firsts) {
    if (last == nullptr || last->recipe != recipe || start - last->start >= 30 * kMinuteInDays) ++bursts_;
    trials_[index].burst = bursts_ - 1;
    last = &trials_[index];
  }
  for (size_t index = 1; index < trials_.size(); ++index) {
    if (!trials_[index].isFirst)
      std::tie(trials_[index].recipe, trials_[index].burst) =
          std::tie(trials_[index - 1].recipe, trials_[index - 1].burst);
  }
}

void HazardModel::fitProgramRates() {
  ByAge failures{};
  for (const Trial& trial : trials_) {
    if (trial.isFirst) failures.at(sizeClassOf(trial)).at(trial.ageBin) += trial.programShare;
  }
  for (size_t size = 0; size < 2; ++size) {
    for (size_t bin = 0; bin < kAgeBins; ++bin)
      programRates_.at(size).at(bin) =
          (kPriorFailures + failures.at(size).at(bin)) / (exposure_.at(size).at(bin) + kMinuteInDays);
  }
}

/// Each from other attempts alone: the recipe's other bursts, the burst's other runs, and the run's earlier attempts.
void HazardModel::fitMultipliers() {
  const auto tallyOf = [&](const Trial& trial) {
    Tally tally;
    tally.seen.at(periodOf(trial)) = trial.programShare;
    for (size_t bin = 0; bin <= trial.ageBin; ++bin)
      tally.expected.at(bin < kLaunchBins ? 0 : 1) +=
          programRates_.at(sizeClassOf(trial)).at(bin) * timeInBin(trial, bin);
    return tally;
  };
  std::vector<Tally> byRecipe(recipes_);
  std::vector<Tally> byBurst(bursts_);
  for (const Trial& trial : trials_) {
    if (!trial.isFirst) continue;
    const Tally tally = tallyOf(trial);
    byRecipe[trial.recipe].add(tally);
    byBurst[trial.burst].add(tally);
  }
  Tally first;
  Tally earlier;
  for (Trial& trial : trials_) {
    const Tally own = tallyOf(trial);
    if (trial.isFirst) std::tie(first, earlier) = std::pair(own, Tally());
    if (trial.counts) {
      const size_t period = periodOf(trial);
      double multiplier = updatedMultiplier(1, 1, byRecipe[trial.recipe], byBurst[trial.burst], period);
      multiplier = updatedMultiplier(multiplier, 0.3, byBurst[trial.burst], first, period);
      multiplier = updatedMultiplier(multiplier, 0.1, earlier, {}, period);
      trial.ofProgram = programRates_.at(sizeClassOf(trial)).at(trial.ageBin) * multiplier / trial.symptomOdds;
    }
    earlier.add(own);
  }
}

double HazardModel::ofNodes(const Trial& trial) const { return nodesOf(trial) * nodeRates_[trial.driver]; }

void HazardModel::fitNodeRates() {
  std::vector<double> failures(nodeRates_.size());
  for (Trial& trial : trials_) {
    if (!trial.counts) continue;
    trial.hazard = trial.ofProgram + ofNodes(trial) + trial.ofOffenders;
    trial.programShare = trial.ofProgram / trial.hazard;
    failures[trial.driver] += ofNodes(trial) / trial.hazard;
  }
  for (size_t driver = 0; driver < nodeRates_.size(); ++driver)
    nodeRates_[driver] = (kPriorFailures + failures[driver]) / (kPriorNodeDays + nodeDays_[driver]);
}

void HazardModel::fit(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    fitProgramRates();
    fitMultipliers();
    fitNodeRates();
  }
}

void HazardModel::addOffence(size_t trial, double hazard) {
  trials_[trial].ofOffenders += hazard;
  trials_[trial].hazard += hazard;
}

std::vector<DriverHazard> HazardModel::drivers() const {
  constexpr size_t kMostDrivers = 32;
  std::vector<size_t> known;
  for (size_t driver = 0; driver < driverNames_.size(); ++driver) {
    if (!driverNames_[driver].empty()) known.push_back(driver);
  }
  if (known.size() < 2) return {};
  std::ranges::stable_sort(known, std::ranges::greater(), [&](size_t driver) { return nodeDays_[driver]; });
  known.resize(std::min(known.size(), kMostDrivers));
  const auto fitOf = [&](const auto& takes) {
    RateFit fit;
    for (const Trial& trial : trials_) {
      if (driverNames_[trial.driver].empty() || !takes(trial.driver)) continue;
      fit.nodeDays += nodesOf(trial) * trial.length;
      if (trial.counts) fit.others.push_back((trial.ofProgram + trial.ofOffenders) / nodesOf(trial));
    }
    return fit;
  };
  const RateFit all = fitOf([](size_t) { return true; });
  const double ofOneRate = all.logLikelihood(all.bestRate());
  std::vector<DriverHazard> found;
  for (const size_t driver : known) {
    const RateFit own = fitOf([&](size_t other) { return other == driver; });
    const RateFit rest = fitOf([&](size_t other) { return other != driver; });
    DriverHazard& one =
        found.emplace_back(DriverHazard{driverNames_[driver], own.bestRate(), rest.bestRate(), own.nodeDays});
    one.evidence = own.logLikelihood(one.rate) + rest.logLikelihood(one.otherRate) - ofOneRate;
  }
  return found;
}

}  // namespace inquest
