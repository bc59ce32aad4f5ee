#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "bundle/bundle.h"
#include "model/report.h"
#include "model/settings.h"

namespace inquest {

/// How far the reading is, for another thread to show.
struct ReadProgress {
  std::atomic<uint64_t> bytesRead = 0;
  /// 0 if unknown.
  std::atomic<uint64_t> totalBytes = 0;
};

class WatchMemory;

/// Which attempt of a run is judged.
enum class AttemptChoice : uint8_t {
  /// The last that ended, unless a later one has got further.
  kTelling,
  kLatest,
  kBeforeLatest
};

struct Request {
  /// None means the user's latest failed Slurm job.
  std::vector<std::string> targets;
  Settings settings;
  std::string timeZone;
  std::string modelRevision;
  bool redacts = true;
  bool anonymizes = false;
  bool wantsBundle = false;

  // For a Slurm job.
  std::vector<std::string> logs;
  std::optional<int> attempt;
  /// False where they would be read with other rights than the job's owner's.
  bool readsOutputFiles = true;

  // For a live run.
  /// "srun", "pod", "ssm" or "ssh".
  std::string probe;
  std::string selector;
  /// Which one to ask about a node.
  std::optional<Scheduler> scheduler;
  /// Set for each look of a watch.
  WatchMemory* memory = nullptr;
  AttemptChoice choice = AttemptChoice::kTelling;
};

struct Investigation {
  /// One for each unrelated run; never empty.
  std::vector<Report> reports;
  /// What could not be read, when that belongs to no single run.
  std::vector<Gap> gaps;
  /// If one was wanted; without its reports, which are the caller's to render.
  std::optional<Bundle> bundle;
  /// For stderr.
  std::vector<std::string> warnings;
  /// False while a live run may still change.
  bool hasEnded = true;
};

/// From the files, bundle, job or node that the user names to the reports. It fails only if a target is missing or none
/// holds any text, or for bad rules, a bad zone or a damaged bundle.
Result<Investigation> investigate(const Request& request, ReadProgress& progress);

}  // namespace inquest
