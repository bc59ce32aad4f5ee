#pragma once

#include <memory>

#include "execute/plan_runner.h"
#include "model/report.h"
#include "model/retry.h"
#include "remedy/ladder.h"

namespace inquest {

/// One workload on its scheduler.
class Resubmitter {
 public:
  Resubmitter() = default;
  Resubmitter(const Resubmitter&) = delete;
  Resubmitter& operator=(const Resubmitter&) = delete;
  virtual ~Resubmitter() = default;

  /// Adds the steps, the changes and, if it is known, the follow-up. `lineage` is what the resubmission is to carry. An
  /// error says why this workload cannot be changed so, and becomes the plan's refusal.
  virtual Result<void> addSteps(const Adaptation& adaptation, const Lineage& lineage, Plan& plan) const = 0;

  /// Nothing unless it waits for a node, on a scheduler where the ladder applies.
  virtual std::optional<WaitFacts> waitFacts() const { return std::nullopt; }
  /// Tells it from an earlier one of its name; empty where the target alone does.
  virtual std::string uid() const { return {}; }
  virtual std::vector<Json> pods() const { return {}; }

  RetrySubject subject;
};

struct ResubmitOptions {
  /// In place of the workload's own.
  std::optional<Declaration> declaration;
  /// Polyaxon's.
  std::vector<std::string> presets;
  bool restarts = false;
  /// The namespace of the workload whose labels named the run, which must be the run's own.
  std::optional<std::string> podSpace;
};

using FoundResubmitter = Result<std::unique_ptr<Resubmitter>>;

/// `target` is KIND/NAME, and a pod stands for its topmost owner.
FoundResubmitter workloadResubmitter(const std::string& target, const std::string& space,
                                     const ResubmitOptions& options, const Acting& acting);
/// `job` is "4182" or "4182_3".
FoundResubmitter slurmResubmitter(const std::string& job, const ResubmitOptions& options, const Acting& acting);
/// `target` is polyaxon/OWNER/PROJECT/UUID.
FoundResubmitter polyaxonResubmitter(const std::string& target, const ResubmitOptions& options, const Acting& acting);

/// The lineage that a job or a run carries; empty if it is no resubmission.
Lineage lineageOfSlurmJob(const std::string& job, const Settings& settings);
Lineage lineageOfPolyaxonRun(const std::string& target, const Settings& settings);

/// "polyaxon/OWNER/PROJECT/UUID" for a pod or an owner that Polyaxon made; else empty.
std::string polyaxonTargetOf(const Json& object);
/// Puts the result beside the run's evidence there.
Result<void> attachRecoveryToPolyaxon(const std::string& target, const Recovery& recovery, const Settings& settings);

}  // namespace inquest
