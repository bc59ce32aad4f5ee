#include "investigate/slurm_sources.h"

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/inquiry.h"
#include "investigate/kubernetes/watch_memory.h"
#include "os/file_rights.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/slurm/capacity.h"
#include "readers/source_name.h"
#include "slurm/capacity.h"
#include "slurm/output_files.h"
#include "store/job_spool.h"
#include "store/state_json.h"

namespace inquest {
namespace {

class AttemptSources {
 public:
  AttemptSources(const JobAttempt& attempt, std::optional<Instant> nextStart, const Request& request,
                 const SlurmClient& slurm)
      : attempt_(attempt), request_(request), slurm_(slurm) {
    sources_.runId = attempt.id.substr(0, attempt.id.find("_["));
    const std::string cluster = attempt.cluster.empty() ? clusterName(slurm) : attempt.cluster;
    if (!attempt.start) return;
    shares_ = JobSpool(request.settings.spoolDir, attempt.uid)
                  .sharesOf(cluster, attempt.rawId, *attempt.start, nextStart.value_or(Instant::max()));
    for (const auto& [node, folder] : shares_) {
      if (modificationTime(folder + std::string(kSavedJobRecord))) batchShare_ = folder;
    }
  }

  void addRecords() {
    addFromScheduler("sacct.txt", attempt_.accounting);
    if (!attempt_.isSettled) addFromScheduler("scontrol-job.txt", attempt_.record);
    if (attempt_.state != "COMPLETED" || attempt_.failed() || !attempt_.lostNodes.empty())
      addFromScheduler("node-reasons.txt", nodeReasonsFor(slurm_, attempt_));
  }

  void addCapacity() {
    if (const auto found = fetchCapacity(slurm_, attempt_.record)) {
      JsonObject document{{"schema", kCapacitySchema}};
      document.insert(found->begin(), found->end());
      addFromScheduler(std::string(kCapacityFile), formatJson(document));
    } else {
      sources_.gaps.push_back({"Whether compatible nodes exist", found.error().message, {}});
    }
  }

  Result<void> addGivenLogs() {
    return listInputs(request_.logs).map([&](Inputs inputs) {
      for (InputFile& file : inputs.files) addOutput(std::move(file));
      sources_.gaps.insert(sources_.gaps.end(), inputs.gaps.begin(), inputs.gaps.end());
    });
  }

  void addOutputFiles(bool ownsOutput) {
    sources_.filesOwner = attempt_.uid;
    const FileRights rights(attempt_.uid);
    JobAttempt located = attempt_;
    if (located.record.empty() && batchShare_)
      located.record = readRegularFile(*batchShare_ + std::string(kSavedJobRecord)).value_or("");
    const FoundOutput found = ownsOutput ? findOutput(located) : FoundOutput();
    // A job counts as running during its prolog, before Slurm empties a file of an earlier job or attempt.
    const auto isOlder = [&](const std::string& path) { return modificationTime(path) < attempt_.start; };
    if (attempt_.isRunning() && !found.paths.empty() && std::ranges::all_of(found.paths, isOlder)) {
      sources_.gaps.push_back(
          {"The job's output", found.paths.front() + " has not been written to since the job started", {}});
      return;
    }
    const bool isRewritten = attempt_.end && std::ranges::any_of(found.paths, [&](const std::string& path) {
                               return modificationTime(path) > *attempt_.end + std::chrono::minutes(10);
                             });
    const std::string copies = fmt::format("{}{}/", batchShare_.value_or(""), kSavedOutputFolder);
    if (const auto names = batchShare_ ? namesIn(copies) : std::vector<std::string>();
        !names.empty() && (found.paths.empty() || isRewritten)) {
      for (const std::string& name : names) addOutput({copies + name, name, true});
      sources_.assumptions.push_back("The output is the epilog's copy, in " + copies);
      return;
    }
    for (const std::string& path : found.paths) addOutput({path, std::string(baseName(path)), true});
    if (!found.paths.empty()) {
      sources_.assumptions.push_back(
          fmt::format("The job's output is {}{}{}", found.paths.front(),
                      found.paths.size() > 1 ? fmt::format(" and {} more", found.paths.size() - 1) : "",
                      isRewritten ? "; it was written to after the job ended, perhaps by another" : ""));
    } else if (ownsOutput) {
      sources_.gaps.push_back({"The job's output", fmt::format("it is in none of: {}", fmt::join(found.lookedAt, "; ")),
                               fmt::format("inquest diagnose slurm/{} --log FILE", attempt_.id)});
    } else {
      sources_.gaps.push_back({fmt::format("The output of attempt {}", attempt_.restarts),
                               "a requeue truncates it; inquest as the Epilog, or sbatch --open-mode=append, keeps it",
                               {}});
    }
  }

  void addHooksRecords() {
    const FileRights rights(attempt_.uid);
    std::vector<std::string> silent;
    for (const std::string& node : attempt_.nodes) {
      const std::string folder = shares_.contains(node) ? shares_.at(node) : "";
      std::vector<std::string> names = namesIn(folder);
      std::erase(names, kSavedJobRecord);
      if (std::ranges::count(names, kSnapshotFile) == 0) silent.push_back(node);
      for (const std::string& name : names) {
        // They lie in the user's own folder, so their custody is the user's.
        if (auto text = readRegularFile(folder + name))
          sources_.texts.push_back({fmt::format("{}/{}", node, name), std::move(*text), "node"});
      }
    }
    if (silent.empty() || !attempt_.failed()) return;
    const std::string nodes =
        silent.size() == 1 ? silent.front() : fmt::format("{} and {} more", silent.front(), silent.size() - 1);
    sources_.gaps.push_back({"What was known on " + nodes,
                             !shares_.empty()
                                 ? "the epilog has left no record from there"
                                 : fmt::format("{} has no record of this job; inquest as Slurm's Prolog and Epilog "
                                               "adds the GPUs that it held, their state and the kernel's lines",
                                               request_.settings.spoolDir),
                             {}});
  }

  void probeNodes() {
    constexpr size_t kAtOnce = 64;
    const Duration patience = request_.settings.check.timeout + std::chrono::seconds(20);
    // Slurm sets this itself only from 23.02.
    const std::string exported = fmt::format("--export=ALL,SLURM_JOB_START_TIME={}",
                                             std::chrono::system_clock::to_time_t(attempt_.start.value_or(Instant())));
    for (std::span nodes(attempt_.nodes); !nodes.empty(); nodes = nodes.subspan(std::min(kAtOnce, nodes.size()))) {
      std::vector<Child> steps;
      for (const std::string& node : nodes.first(std::min(kAtOnce, nodes.size()))) {
        steps.push_back(slurm_.start(
            {"srun", "--jobid=" + attempt_.rawId, "--overlap", "--job-name=inquest", "--nodes=1", "--ntasks=1",
             "--mpi=none", "--chdir=/", "--nodelist=" + node, exported, ownProgram(), "check", "--for-job"},
            patience));
      }
      for (size_t index = 0; index < steps.size(); ++index) addProbe(nodes[index], steps[index].finish());
    }
  }

  Sources take() { return std::move(sources_); }

 private:
  void addFromScheduler(std::string source, const std::string& text) {
    if (!text.empty())
      sources_.texts.push_back({.source = std::move(source), .text = text, .author = "scheduler", .isCollected = true});
  }

  void addOutput(InputFile file) {
    // In a bundle, only its name ties a file to its job.
    if (logNamed(file.source).jobId != sources_.runId)
      file.source = fmt::format("slurm-{}/{}", sources_.runId, file.source);
    sources_.files.push_back(std::move(file));
  }

  void addProbe(const std::string& node, const Finished& step) {
    const auto look = nodeFilesOf(
        parseJson(std::string_view(step.out).substr(std::min(step.out.find("{\"schema\""), step.out.size()))));
    if (!look) {
      sources_.gaps.push_back({"The state of " + node, "srun: " + step.problem(), {}});
      return;
    }
    for (const CollectedFile& file : look->files)
      sources_.texts.push_back({node + "/" + file.source, file.text, "node"});
  }

  const JobAttempt& attempt_;
  const Request& request_;
  const SlurmClient& slurm_;
  /// By node.
  std::map<std::string, std::string> shares_;
  std::optional<std::string> batchShare_;
  Sources sources_;
};

}  // namespace

Result<Sources> sourcesOfAttempt(const JobAttempt& attempt, std::optional<Instant> nextStart, const Request& request,
                                 const SlurmClient& slurm) {
  const bool ownsOutput = !nextStart;
  AttemptSources sources(attempt, nextStart, request, slurm);
  sources.addRecords();
  if (attempt.state == "PENDING" && !attempt.record.empty()) sources.addCapacity();
  if (!request.logs.empty() && (ownsOutput || request.attempt)) {
    if (const auto added = sources.addGivenLogs(); !added) return tl::unexpected(added.error());
  } else if (attempt.start && request.readsOutputFiles) {
    sources.addOutputFiles(ownsOutput);
  }
  sources.addHooksRecords();
  if (attempt.isRunning() && !request.probe.empty()) sources.probeNodes();
  Sources found = sources.take();
  if (!request.readsOutputFiles)
    found.gaps.push_back({"The job's output", "only a server that runs as root reads it, as the job's owner",
                          "inquest diagnose slurm/" + attempt.id});
  if (attempt.isRunning() && request.memory != nullptr) {
    JsonObject look = startLook(currentTime(), request.settings);
    look["quiet_since"] = formatRfc3339(request.memory->quietSince.value_or(currentTime()));
    found.texts.push_back(
        {.source = std::string(kLookFile), .text = formatJson(look), .author = "scheduler", .isCollected = true});
  }
  if (attempt.isRunning() && request.probe.empty() && request.memory == nullptr)
    found.gaps.push_back({"The state of the job's nodes", "it can be read while the job runs",
                          fmt::format("inquest diagnose slurm/{} --probe srun", attempt.id)});
  return found;
}

}  // namespace inquest
