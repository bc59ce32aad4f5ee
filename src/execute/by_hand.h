#pragma once

#include <string>

#include "investigate/investigate.h"
#include "model/action.h"
#include "report/action_report.h"

// What an operator asks for. An error is bad usage; a refusal or a failure is in the plan.

namespace inquest {

struct ActionRequest {
  std::string target;
  bool apply = false;
  bool force = false;
  std::string reason;
  bool evicts = false;
  bool repairs = false;
  /// Only this one of a node's devices.
  std::string device;
  /// "pod", "ssm" or "ssh".
  std::string probe;
  /// Which one has node/NAME.
  std::optional<Scheduler> scheduler;
  /// Where to write the ticket for the vendor.
  std::string ticketFolder;
};

/// Ends each refusal that `force` would lift.
constexpr std::string_view kHowToOverrule = ". To overrule this, add --force --reason TEXT";

/// For node/NAME, slurm/JOBID, run/ID or a workload of Kubernetes.
Result<Plan> fix(const ActionRequest& request, const Settings& settings);
Result<Plan> release(const ActionRequest& request, const Settings& settings);

/// Gives the node's name.
Result<std::string> silenceNode(const std::string& target, const Silence& silence, const Settings& settings);

FleetStatus fleetStatus(const Settings& settings);

}  // namespace inquest
