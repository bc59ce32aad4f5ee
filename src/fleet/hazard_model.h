#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/fleet.h"

// docs/suspects.md gives the method. Times are in days, and rates are per day.
namespace inquest {

/// A failure up to this age counts as one of the launch.
constexpr double kLaunchDays = 10.0 / 1440;

struct DriverHazard {
  std::string version;
  /// The failures that one node adds with this driver, and with all others.
  double rate = 0;
  double otherRate = 0;
  double nodeDays = 0;
  /// The logarithm of the likelihood ratio, against one rate for all drivers.
  double evidence = 0;
};

/// Splits each failure between competing hazards: its program's, that of any node, and that of known offenders.
class HazardModel {
 public:
  struct Trial {
    const PastAttempt* attempt = nullptr;
    double start = 0;
    double length = 0;
    /// It failed, and not plainly by its program.
    bool counts = false;
    /// What known offenders add at its end.
    double ofOffenders = 0;
    /// All hazards at its end.
    double hazard = 0;
    /// How much likelier its symptom is from a faulty node than from a program.
    double symptomOdds = 1;

    size_t recipe = 0;
    size_t burst = 0;
    size_t driver = 0;
    size_t ageBin = 0;
    bool isFirst = true;
    double ofProgram = 0;
    double programShare = 0;
  };

  /// The attempts are in the order of their runs and starts, and must outlive it.
  explicit HazardModel(std::span<const PastAttempt> attempts);

  void fit(int rounds);
  void addOffence(size_t trial, double hazard);
  std::vector<DriverHazard> drivers() const;

  const std::vector<Trial>& trials() const { return trials_; }
  /// From the first start to the last end.
  double days() const { return days_; }

 private:
  static constexpr size_t kAgeBins = 8;
  /// For one node and for several, by age.
  using ByAge = std::array<std::array<double, kAgeBins>, 2>;

  void numberBursts();
  void fitProgramRates();
  void fitMultipliers();
  void fitNodeRates();
  double ofNodes(const Trial& trial) const;

  std::vector<Trial> trials_;
  double days_ = 0;
  size_t recipes_ = 0;
  size_t bursts_ = 0;
  std::vector<std::string> driverNames_;
  std::vector<double> nodeDays_;
  std::vector<double> nodeRates_;
  ByAge exposure_{};
  ByAge programRates_{};
};

}  // namespace inquest
