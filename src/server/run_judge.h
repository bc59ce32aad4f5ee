#pragma once

#include "investigate/investigator.h"
#include "server/site.h"
#include "store/recording/recording.h"

namespace inquest {

/// Judges the runs that are due, each by one thread at a time.
class RunJudge {
 public:
  /// Fails for bad rules.
  static Result<std::unique_ptr<RunJudge>> make(Site& site);
  explicit RunJudge(Site& site);

  /// For several threads.
  void workUntil(const std::stop_token& stop);
  /// For someone who asks about a run that has no bundle yet, or is still alive. It does nothing if it is too busy.
  void refresh(const std::string& id);

 private:
  /// Null if none is free, or the run is being judged.
  std::unique_ptr<Investigator> claim(const std::string& id);
  void judge(const std::string& id, std::unique_ptr<Investigator> investigator, bool isAsked);

  Site& site_;
  Request request_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Investigator>> idle_;
  std::set<std::string> busy_;
};

/// In place of `refresh`, among replicas. It waits ten seconds at most.
void askLeaderToJudge(Site& site, const std::string& id);

constexpr size_t kJudgingThreads = 4;

// Each brings the record up to date, and gives the time at which it is next due. `isAsked` wants a bundle in any case.
std::optional<Instant> judgeWorkload(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked);
std::optional<Instant> judgeSlurmJob(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked);
/// For a run that no scheduler's records describe.
std::optional<Instant> judgeRecordedRun(Site& site, const Investigator& investigator, RunRecord& run, bool isAsked);

/// Takes a recording's names, recipe, nodes and devices into the run's record.
void describeRun(Site& site, const RunRecord& run, const Recording& recording);

}  // namespace inquest
