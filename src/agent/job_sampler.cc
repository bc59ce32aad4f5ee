#include "agent/job_sampler.h"

#include <pwd.h>

#include <filesystem>

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/recording/recorded_run.h"
#include "node/usage/process_variables.h"
#include "node/usage/slurm_steps.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "readers/document.h"
#include "readers/snapshot/snapshot.h"
#include "record/sample_notes.h"
#include "store/job_records.h"
#include "store/recording/local_runs.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

std::string nameOfUser(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(size_t{16} << 10U);
  getpwuid_r(uid, &entry, room.data(), room.size(), &found);
  return found == nullptr ? std::to_string(uid) : entry.pw_name;
}

std::vector<Device> devicesOfAllocation(const Json& pod) {
  std::vector<Device> devices;
  for (const std::string& id : textsAt(pod, "device_ids")) devices.push_back(deviceOfPluginId(id));
  for (const Json& name : itemsAt(pod, "dra_devices"))
    devices.push_back({.dra = DraName{textAt(name, "driver"), textAt(name, "pool"), textAt(name, "device")}});
  return devices;
}

}  // namespace

JobSampler::JobSampler(const Settings& settings, PodLister pods)
    : settings_(settings),
      // A recording of a node has no processes.
      tree_(SystemTree(settings.root).has("/proc/1") ? settings.root : ""),
      pods_(std::move(pods)),
      sampling_([this](const std::stop_token& stop) { sampleUntil(stop); }) {
  if (!settings.server.url.empty()) sending_ = std::jthread([this](const std::stop_token& stop) { sendUntil(stop); });
}

JobSampler::Job& JobSampler::startJob(const std::string& id, JsonObject facts, Instant now) {
  Job& job = jobs_[id] = {.target = {.id = id, .isScheduled = true}, .start = now};
  const JsonObject own{{"run", id},
                       {"writer", nameOf(PartWriterKind::kAgent)},
                       {"node", settings_.node},
                       {"recorder_pid", getpid()},
                       {"process_space", processSpace()}};
  facts.insert(own.begin(), own.end());
  if (auto writer = PartWriter::create(LocalRuns(settings_.stateDir).folderOf(id), std::move(facts), now)) {
    job.writer = std::move(*writer);
  } else {
    say(fmt::format("{} is not recorded: {}", id, writer.error().message));
  }
  return job;
}

void JobSampler::askWish(Job& job, pid_t process, Instant now) const {
  const auto variables = variablesOf(tree_, process, {"INQUEST_RECORD_RESOURCES", "KUBERNETES_SERVICE_HOST"});
  // The kubelet gives that to a pod's programs, and not to what starts them.
  if (!job.target.podUid.empty() && variables.empty()) return;
  job.asked.insert(process);
  const auto wish = variables.find("INQUEST_RECORD_RESOURCES");
  if (wish == variables.end() || !isOneOf(lowerCased(wish->second), {"false", "no", "off", "0"})) return;
  job.isSampled = false;
  job.writer->noteAbsences({{"resources", "their collection was turned off for this run"}}, now);
}

void JobSampler::findSlurmJobsHere(Instant now) {
  for (SlurmJobProcesses& found : findSlurmJobs(tree_, settings_.node)) {
    auto known = std::ranges::find_if(jobs_, [&](const auto& entry) { return entry.second.slurmJob == found.job; });
    if (known == jobs_.end() && found.roots.empty()) continue;
    Job* job = known == jobs_.end() ? nullptr : &known->second;
    if (job == nullptr) {
      auto variables = variablesOf(tree_, found.roots.front(),
                                   {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID",
                                    "SLURM_CPUS_ON_NODE", "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"});
      // Until it has started the job's program, it is still slurmstepd's copy.
      if (variables["SLURM_JOB_ID"] != found.job) continue;
      const std::string& task = variables["SLURM_ARRAY_TASK_ID"];
      const std::string name =
          asFileName(task.empty() ? found.job : fmt::format("{}_{}", variables["SLURM_ARRAY_JOB_ID"], task));
      const std::string cluster = asFileName(variables["SLURM_CLUSTER_NAME"]);
      const std::string id = recordingIdOfJob(cluster, name);
      // A job can set its variables to another's.
      if (jobs_.contains(id)) continue;
      job = &startJob(
          id, {{"scheduler", "slurm"}, {"cluster", cluster}, {"job", name}, {"user", nameOfUser(found.uid)}}, now);
      job->slurmJob = found.job;
      takeSlurmLimits([&](const char* variable) { return variables[variable]; }, job->target);
      for (const Json& record : JobRecords(NodeStore(settings_, settings_.node)).running()) {
        for (const Json& gpu : itemsAt(record, textAt(record, "id") == found.job ? "gpus" : "none"))
          job->target.given.push_back(deviceOfSnapshot(gpu));
      }
    }
    job->target.roots = std::move(found.roots);
    job->seen = now;
  }
}

void JobSampler::findPods(Instant now) {
  for (const Json& pod : pods_ ? pods_() : std::vector<Json>()) {
    const std::string id = asFileName("pod-" + textAt(pod, "uid"));
    Job& job = jobs_.contains(id) ? jobs_.at(id)
                                  : startJob(id,
                                             {{"scheduler", "kubernetes"},
                                              {"namespace", textAt(pod, "namespace")},
                                              {"pod", textAt(pod, "pod")},
                                              {"pod_uid", textAt(pod, "uid")}},
                                             now);
    job.target.podUid = textAt(pod, "uid");
    job.target.space = textAt(pod, "namespace");
    job.target.pod = textAt(pod, "pod");
    job.target.given = devicesOfAllocation(pod);
    job.seen = now;
  }
}

void JobSampler::sampleJobs(NodeSampler& sampler, Instant now) {
  constexpr size_t kMostAsked = 16;
  std::vector<Job*> sampled;
  std::vector<SampleTarget> targets;
  for (auto& [id, job] : jobs_) {
    if (!job.writer || !job.isSampled || job.seen != now) continue;
    sampled.push_back(&job);
    targets.push_back(job.target);
  }
  const std::vector<UsageSample> samples = sampler.sample(targets, now);
  for (size_t index = 0; index < samples.size(); ++index) {
    Job& job = *sampled[index];
    for (const pid_t process : samples[index].processes) {
      if (job.asked.size() < kMostAsked && !job.asked.contains(process)) askWish(job, process, now);
    }
    // A pod's wish is not known until its program runs.
    const std::vector<pid_t>& processes = samples[index].processes;
    const auto isPause = [&](pid_t pid) { return tree_.text(fmt::format("/proc/{}/comm", pid)) == "pause"; };
    if (job.asked.empty() && !processes.empty() && std::ranges::all_of(processes, isPause)) job.start = now;
    const bool mayYetDecline = job.asked.empty() && now - job.start < std::chrono::seconds(30);
    if (job.isSampled && !mayYetDecline)
      writeSample(*job.writer, samples[index], now, [](const SeriesKey&) { return true; });
  }
}

bool JobSampler::saveJob(Job& job, Instant now) const {
  // A job has no process here between two of its steps.
  const bool goesOn = now - job.seen <= (job.slurmJob.empty() ? Duration() : 2 * settings_.record.interval);
  if (!job.writer) return goesOn;
  goesOn ? job.writer->flush(now) : job.writer->finish(job.seen, {});
  if (const auto problem = job.writer->takeProblem())
    say(fmt::format("the recording of {} is incomplete: {}", job.target.id, problem->message));
  return goesOn;
}

void JobSampler::sampleUntil(const std::stop_token& stop) {
  NodeSampler sampler(settings_);
  Instant pruned;
  for (Duration pause{}; pauseFor(pause, stop);) {
    const Instant now = currentTime();
    findSlurmJobsHere(now);
    findPods(now);
    sampleJobs(sampler, now);
    pause = settings_.record.interval;
    for (auto entry = jobs_.begin(); entry != jobs_.end();) {
      pause = std::min(pause, samplingPause(settings_.record, now - entry->second.start));
      entry = saveJob(entry->second, now) ? std::next(entry) : jobs_.erase(entry);
    }
    if (std::chrono::abs(now - pruned) < std::chrono::minutes(10)) continue;
    pruned = now;
    if (const std::string done = LocalRuns(settings_.stateDir).prune(settings_.record.megabytes, {}, now);
        !done.empty())
      say(done);
  }
  for (auto& [id, job] : jobs_) {
    if (job.writer) job.writer->finish(job.seen, {});
  }
}

void JobSampler::sendUntil(const std::stop_token& stop) const {
  const ServerClient server(settings_.server, settings_.path);
  const LocalRuns runs(settings_.stateDir);
  std::map<std::string, PartSender> senders;
  std::set<std::string> settled;
  while (pauseFor(
      std::clamp<Duration>(2 * settings_.record.interval, std::chrono::seconds(1), std::chrono::seconds(30)), stop)) {
    std::set<std::string> stillSettled;
    for (const std::string& id : runs.ids()) {
      for (const std::string& folder : runs.partsOf(id)) {
        const std::string duty = fmt::format("sent-{}", baseName(folder));
        const Recording one = settled.contains(folder) || runs.isClaimed(id, duty)
                                  ? Recording()
                                  : loadRecording(id, {&folder, 1}, currentTime());
        if (one.parts.empty() || one.knowsCommand()) {
          if (settled.contains(folder) || !one.parts.empty() || runs.isClaimed(id, duty)) stillSettled.insert(folder);
          continue;
        }
        const bool isSent = senders.try_emplace(folder, folder).first->second.send(server, stop).has_value();
        // The server may never know the pod.
        if (one.isLive() || (!isSent && currentTime() - one.until() < std::chrono::days(2))) continue;
        runs.claim(id, duty);
        senders.erase(folder);
      }
    }
    settled = std::move(stillSettled);
  }
}

}  // namespace inquest
