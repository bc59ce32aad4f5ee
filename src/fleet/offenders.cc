#include "fleet/offenders.h"

#include <cmath>
#include <set>
#include <unordered_map>

namespace inquest {
namespace {

/// An e-value of 20.
constexpr double kLeadEvidence = 3;
constexpr size_t kOnsets = 6;

/// One way in which a unit may be faulty, with its prior weight.
struct Flaw {
  double rate = 0;
  double weight = 0;
  bool isAtLaunch = false;
};

constexpr Flaw flawAtLaunch(double minusLogOfSurvival) { return {minusLogOfSurvival / kLaunchDays, 0.1, true}; }
// At the launch, 5, 10, 20, 40 and 80% of the attempts fail.
constexpr auto kFlaws = std::to_array<Flaw>({{0.1, 0.08},
                                             {0.2, 0.08},
                                             {0.4, 0.08},
                                             {0.8, 0.08},
                                             {1.6, 0.08},
                                             {3.2, 0.08},
                                             {12.8, 0.01},
                                             {51.2, 0.01},
                                             flawAtLaunch(0.051),
                                             flawAtLaunch(0.105),
                                             flawAtLaunch(0.223),
                                             flawAtLaunch(0.511),
                                             flawAtLaunch(1.609)});

struct Turn {
  size_t trial = 0;
  /// Above 1 if the failure's evidence names the unit, and below if it names another.
  double weight = 1;
};

struct Candidate {
  std::string_view node;
  std::string_view device;
  std::vector<Turn> turns;
  /// From each onset on: the days that it ran, and those of launches alone.
  std::array<std::array<double, 2>, kOnsets> exposure{};
  double evidence = 0;
  const Flaw* flaw = kFlaws.data();
  size_t onset = 0;
  bool isConvicted = false;

  std::string name() const { return std::string(device.empty() ? node : device); }
};

/// `named` of the attempt's `all` units fit what its evidence names.
double weightOfNaming(bool isNamed, size_t named, size_t all) {
  constexpr double kTrust = 0.8;
  if (named == 0) return 1;
  return 1 - kTrust + (isNamed ? kTrust * static_cast<double>(all) / static_cast<double>(named) : 0);
}

class OffenderSearch {
 public:
  OffenderSearch(HazardModel& model, Unit unit, double falseDiscoveryRate)
      : model_(model), trials_(model.trials()), unit_(unit), falseDiscoveryRate_(falseDiscoveryRate) {
    for (size_t index = 0; index < trials_.size(); ++index)
      unit == Unit::kNode ? addNodesOf(index) : addDevicesOf(index);
  }

  std::vector<Offender> run() {
    constexpr size_t kMostLeads = 10;
    if (candidates_.empty()) return {};
    model_.fit(25);
    std::vector<Candidate*> leads = weighAll();
    // Each round's convictions change the rates, and so clear their neighbours and show fainter ones.
    while (convictAmong(leads)) {
      model_.fit(4);
      leads = weighAll();
    }
    std::ranges::stable_sort(leads, std::ranges::greater(), &Candidate::evidence);
    for (size_t count = 0; count < kMostLeads && !leads.empty(); ++count) takeBest(leads, /*passes=*/false);
    return std::move(found_);
  }

 private:
  size_t onsetOf(double time) const {
    return std::min(static_cast<size_t>(time / model_.days() * kOnsets), kOnsets - 1);
  }

  void addTurn(std::string_view node, std::string_view device, Turn turn) {
    const auto [known, isNew] = numbers_.try_emplace(device.empty() ? node : device, candidates_.size());
    if (isNew) candidates_.push_back({node, device});
    Candidate& candidate = candidates_[known->second];
    const HazardModel::Trial& trial = trials_[turn.trial];
    if (trial.counts) candidate.turns.push_back(turn);
    for (size_t onset = 0; onset < kOnsets; ++onset) {
      const double before = std::max(model_.days() * static_cast<double>(onset) / kOnsets - trial.start, 0.0);
      candidate.exposure.at(onset)[0] += std::max(trial.length - before, 0.0);
      candidate.exposure.at(onset)[1] += std::max(std::min(trial.length, kLaunchDays) - before, 0.0);
    }
  }

  void addNodesOf(size_t trial) {
    const PastAttempt& attempt = *trials_[trial].attempt;
    const auto named = static_cast<size_t>(std::ranges::count(attempt.nodes, attempt.suspectNode));
    for (const std::string& node : attempt.nodes)
      addTurn(node, {}, {trial, weightOfNaming(node == attempt.suspectNode, named, attempt.nodes.size())});
  }

  void addDevicesOf(size_t trial) {
    const PastAttempt& attempt = *trials_[trial].attempt;
    const auto isNamed = [&](const PlacedDevice& held) {
      return attempt.suspectDevice.empty() ? held.node == attempt.suspectNode : held.uuid == attempt.suspectDevice;
    };
    const auto named = static_cast<size_t>(std::ranges::count_if(attempt.devices, isNamed));
    for (const PlacedDevice& held : attempt.devices)
      addTurn(held.node, held.uuid, {trial, weightOfNaming(isNamed(held), named, attempt.devices.size())});
  }

  double hazardOf(const Flaw& flaw, const Turn& turn) const {
    return flaw.isAtLaunch && trials_[turn.trial].length > kLaunchDays ? 0 : flaw.rate * turn.weight;
  }

  /// The mean likelihood ratio over all flaws and onsets.
  void weigh(Candidate& candidate) const {
    std::array<std::array<double, kFlaws.size()>, kOnsets + 1> gains{};
    for (const Turn& turn : candidate.turns) {
      const HazardModel::Trial& trial = trials_[turn.trial];
      auto& gain = gains.at(onsetOf(trial.start + trial.length));
      for (size_t flaw = 0; flaw < kFlaws.size(); ++flaw)
        gain.at(flaw) += std::log1p(hazardOf(kFlaws.at(flaw), turn) / trial.hazard);
    }
    double best = -std::numeric_limits<double>::infinity();
    double sumOverBest = 0;
    for (size_t onset = kOnsets; onset-- > 0;) {
      for (size_t index = 0; index < kFlaws.size(); ++index) {
        const Flaw& flaw = kFlaws.at(index);
        gains.at(onset).at(index) += gains.at(onset + 1).at(index);
        const double term = std::log(flaw.weight * (onset == 0 ? 0.5 : 0.1)) + gains.at(onset).at(index) -
                            flaw.rate * candidate.exposure.at(onset).at(flaw.isAtLaunch ? 1 : 0);
        if (term > best) {
          sumOverBest *= std::exp(best - term);
          std::tie(best, candidate.flaw, candidate.onset) = std::tuple(term, &flaw, onset);
        }
        sumOverBest += std::exp(term - best);
      }
    }
    candidate.evidence = best + std::log(sumOverBest);
  }

  std::vector<Candidate*> weighAll() {
    std::vector<Candidate*> leads;
    for (Candidate& candidate : candidates_) {
      if (candidate.isConvicted) continue;
      weigh(candidate);
      if (candidate.evidence >= kLeadEvidence) leads.push_back(&candidate);
    }
    return leads;
  }

  /// Benjamini and Hochberg's rule, for e-values.
  bool convictAmong(std::vector<Candidate*>& leads) {
    const size_t before = found_.size();
    const auto threshold = [&] {
      return std::log(static_cast<double>(candidates_.size()) / falseDiscoveryRate_ /
                      static_cast<double>(found_.size() + 1));
    };
    while (!leads.empty() && std::ranges::max(leads, {}, &Candidate::evidence)->evidence >= threshold())
      takeBest(leads, /*passes=*/true);
    return found_.size() > before;
  }

  /// Gives the failures their share of it, and notes who else took part in them.
  Offender charge(Candidate& best, std::set<std::string_view>& neighbours) {
    constexpr size_t kMostTelling = 5;
    Offender offender{std::string(best.node), std::string(best.device), best.evidence};
    offender.failsAtLaunch = best.flaw->isAtLaunch;
    best.isConvicted = true;
    std::vector<std::pair<double, const PastAttempt*>> shares;
    for (const Turn& turn : best.turns) {
      const HazardModel::Trial& trial = trials_[turn.trial];
      const double hazard = onsetOf(trial.start + trial.length) < best.onset ? 0 : hazardOf(*best.flaw, turn);
      if (hazard == 0) continue;
      model_.addOffence(turn.trial, hazard);
      const PastAttempt& attempt = *trial.attempt;
      const double share = shares.emplace_back(hazard / trial.hazard, &attempt).first;
      offender.addedFailures += share;
      if (share > 0.5) offender.since = std::min(offender.since.value_or(attempt.end), attempt.end);
      if (unit_ == Unit::kNode) neighbours.insert(attempt.nodes.begin(), attempt.nodes.end());
      for (const PlacedDevice& held : attempt.devices) neighbours.insert(held.uuid);
    }
    std::ranges::stable_sort(shares, std::ranges::greater(), [](const auto& entry) { return entry.first; });
    shares.resize(std::min(shares.size(), kMostTelling));
    for (const auto& [share, attempt] : shares) offender.telling.push_back(attempt);
    return offender;
  }

  void takeBest(std::vector<Candidate*>& leads, bool passes) {
    // Below this chance of being the right one among its rivals, it is only a lead.
    constexpr double kLeastCertainty = 0.8;
    Candidate& best = *std::ranges::max(leads, {}, &Candidate::evidence);
    std::erase(leads, &best);
    std::set<std::string_view> neighbours;
    Offender& offender = found_.emplace_back(charge(best, neighbours));
    double oddsOfRivals = 0;
    for (Candidate* other : leads) {
      if (!neighbours.contains(other->name())) continue;
      const double odds = std::exp(other->evidence - offender.evidence);
      weigh(*other);
      if (other->evidence >= kLeadEvidence) continue;
      oddsOfRivals += odds;
      if (odds > 0.05) offender.rivals.push_back(other->name());
    }
    std::erase_if(leads, [](const Candidate* other) { return other->evidence < kLeadEvidence; });
    offender.passes = passes && 1 / (1 + oddsOfRivals) >= kLeastCertainty;
  }

  HazardModel& model_;
  const std::vector<HazardModel::Trial>& trials_;
  Unit unit_;
  double falseDiscoveryRate_;
  std::unordered_map<std::string_view, size_t> numbers_;
  std::vector<Candidate> candidates_;
  std::vector<Offender> found_;
};

}  // namespace

std::vector<Offender> findOffenders(HazardModel& model, Unit unit, double falseDiscoveryRate) {
  return OffenderSearch(model, unit, falseDiscoveryRate).run();
}

}  // namespace inquest
