#include "server/run_judge.h"

#include "kubernetes/follower.h"
#include "os/machine.h"
#include "server/fleet/past_attempts.h"
#include "server/recorded_parts.h"
#include "server/remedies/run_incidents.h"

namespace inquest {

RunJudge::RunJudge(Site& site) : site_(site), request_{.settings = site.settings, .wantsBundle = true} {}

Result<std::unique_ptr<RunJudge>> RunJudge::make(Site& site) {
  constexpr size_t kForRequests = 2;
  auto judge = std::make_unique<RunJudge>(site);
  while (judge->idle_.size() < kJudgingThreads + kForRequests) {
    auto investigator = Investigator::make(judge->request_);
    if (!investigator) return tl::unexpected(investigator.error());
    judge->idle_.push_back(std::move(*investigator));
  }
  return judge;
}

std::unique_ptr<Investigator> RunJudge::claim(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty() || !busy_.insert(id).second) return nullptr;
  std::unique_ptr<Investigator> investigator = std::move(idle_.back());
  idle_.pop_back();
  return investigator;
}

void RunJudge::judge(const std::string& id, std::unique_ptr<Investigator> investigator, bool isAsked) {
  const bool worked = site_.attempt("diagnosis", [&] {
    auto run = site_.store.run(id);
    if (!run) return;
    isAsked = isAsked || run->asks > run->answeredAsks;
    const Recording recording = recordingOf(site_, *run);
    describeRun(site_, *run, recording);

    std::optional<Instant> due;
    // One that was recorded from inside may have been slow, however well it ended.
    const bool wantsWhole = isAsked || recording.knowsCommand();
    if (run->root.is_null()) {
      due = judgeRecordedRun(site_, *investigator, *run, isAsked);
    } else if (run->scheduler == Scheduler::kSlurm) {
      due = judgeSlurmJob(site_, *investigator, *run, wantsWhole);
    } else if (site_.cluster) {
      // The store may have been filled under other settings.
      due = judgeWorkload(site_, *investigator, *run, wantsWhole);
    }
    run->bytes = site_.filesOf(id).trim(site_.runQuota());
    for (const StoredPart& part : site_.store.partsOf(id))
      run->bytes += part.sender.empty() ? 0 : sizeOfAll(site_.stores.parts->files(part.id));
    if (site_.isStopping) return;
    // Before the run is settled, so that a crash in between loses no incident.
    noteIncidentsOfRun(site_, *run);
    noteAttemptsOfRun(site_, *run, recording);
    site_.store.settle(*run, due);
    ++site_.judgements;
  });
  if (!worked && !site_.isStopping)
    site_.attempt("store", [&] { site_.store.postpone(id, currentTime() + std::chrono::seconds(15)); });
  const std::scoped_lock lock(mutex_);
  busy_.erase(id);
  idle_.push_back(std::move(investigator));
}

void RunJudge::workUntil(const std::stop_token& stop) {
  for (bool foundWork = false; foundWork ? !stop.stop_requested() : pauseFor(std::chrono::milliseconds(250), stop);) {
    std::vector<std::string> due;
    foundWork = false;
    const bool canRead = site_.attempt("store", [&] { due = site_.store.dueRuns(currentTime(), 2 * kJudgingThreads); });
    for (const std::string& id : due) {
      auto investigator = claim(id);
      if (!investigator) continue;
      judge(id, std::move(investigator), /*isAsked=*/false);
      foundWork = canRead && site_.states()["diagnosis"];
      break;
    }
  }
}

void askLeaderToJudge(Site& site, const std::string& id) {
  const int64_t ask = site.store.ask(id, currentTime());
  for (int looks = 0; looks < 200 && !site.isStopping; ++looks) {
    pauseFor(std::chrono::milliseconds(50), {});
    if (const auto run = site.store.run(id); !run || run->answeredAsks >= ask) return;
  }
}

void RunJudge::refresh(const std::string& id) {
  for (int tries = 0; tries < 100; ++tries) {
    if (auto investigator = claim(id)) {
      judge(id, std::move(investigator), /*isAsked=*/true);
      return;
    }
    pauseFor(std::chrono::milliseconds(100), {});
  }
}

}  // namespace inquest
