#pragma once

#include <memory>
#include <span>

#include "bundle/bundle.h"
#include "model/fault.h"
#include "model/health.h"
#include "model/settings.h"
#include "readers/artifact_reader.h"

namespace inquest {

/// Finds the faults that may take capacity away on Kubernetes. It reads only what neither a job nor the user of a
/// namespace can write.
class Prover {
 public:
  static Result<std::unique_ptr<Prover>> make(const Settings& settings);
  explicit Prover(RuleBook rules) : rules_(std::move(rules)), reader_(rules_, 1) {}

  /// The gravest of each device, and of each node as a whole; the gravest first. inquest must have collected the
  /// artifacts itself, since a bundle's file can claim any custody.
  std::vector<Fault> faultsIn(std::span<const BundledFile> artifacts, Instant now) const;
  std::vector<Fault> faultsInSlices(std::span<const Json> slices, Instant now) const;
  /// What the agent's condition on the node says.
  std::optional<Fault> faultOfCondition(const Json& node) const;
  /// The accelerators in the newest generation of each pool.
  std::vector<Device> devicesIn(std::span<const Json> slices) const;

 private:
  RuleSet rules_;
  ArtifactReader reader_;
};

/// For a result that needs attention.
Fault faultOfCheck(const CheckResult& result, const std::string& node, Scheduler scheduler);

}  // namespace inquest
