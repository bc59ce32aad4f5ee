#pragma once

#include <optional>

#include "bundle/bundle.h"
#include "execute/plan_runner.h"
#include "model/fault.h"
#include "model/report.h"

namespace inquest {

class Prover;

/// The fault behind a run's verdict, if evidence that the run could not have written shows it. On Kubernetes that is in
/// the bundle, which inquest must have collected itself; on Slurm it is the node's own check.
std::optional<Fault> provenFaultOf(const Report& report, const Bundle& bundle, const Acting& acting);

/// All that such evidence shows in a bundle from Kubernetes, whatever the verdict; the gravest first.
std::vector<Fault> provenFaultsIn(const Report& report, const Bundle& bundle, const Settings& settings);
std::vector<Fault> provenFaultsIn(const Report& report, const Bundle& bundle, const Prover& prover);

struct FixOptions {
  bool evicts = false;
  bool repairs = false;
  /// An operator's reason for overruling the evidence and the limits.
  std::string forcedBecause;
};

/// The smallest exclusion that works, on either scheduler. Its first step is the exclusion itself, and is unneeded if
/// that is in place. Nothing is previewed or applied.
Plan planExclusion(const Fault& fault, const FixOptions& options, const Acting& acting);
/// The end of that plan: the repair if it is asked for, and a note if it takes the vendor.
void addRepair(const Fault& fault, const FixOptions& options, const Settings& settings, Plan& plan);

struct NodeView;
/// For the node's rules whose devices have other DRA names now.
void addTaintMoves(const NodeView& view, Plan& plan);

}  // namespace inquest
