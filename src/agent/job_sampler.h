#pragma once

#include <mutex>
#include <thread>

#include "node/system_tree.h"
#include "node/usage/node_sampler.h"
#include "record/part_sender.h"
#include "store/node_store.h"
#include "store/recording/part_writer.h"

namespace inquest {

/// Records what each Slurm job and each pod with a device uses on this node, and sends it to the server.
class JobSampler {
 public:
  /// Gives each pod's namespace, pod, uid, device_ids and dra_devices.
  using PodLister = std::function<std::vector<Json>()>;
  JobSampler(const Settings& settings, PodLister pods);

 private:
  struct Job {
    /// Nothing for one that asked not to be recorded, or whose part could not be made.
    std::optional<PartWriter> writer;
    SampleTarget target;
    bool isSampled = true;
    std::string slurmJob;
    std::set<pid_t> asked;
    Instant start;
    Instant seen;
  };

  void findSlurmJobsHere(Instant now);
  void findPods(Instant now);
  Job& startJob(const std::string& id, JsonObject facts, Instant now);
  /// Reads a job's wish from the variables of one of its processes.
  void askWish(Job& job, pid_t process, Instant now) const;
  void sampleJobs(NodeSampler& sampler, Instant now);
  /// False once it has ended.
  bool saveJob(Job& job, Instant now) const;
  void sampleUntil(const std::stop_token& stop);
  void sendUntil(const std::stop_token& stop) const;

  const Settings& settings_;
  SystemTree tree_;
  PodLister pods_;
  /// By the recording's id.
  std::map<std::string, Job> jobs_;
  std::jthread sampling_;
  std::jthread sending_;
};

}  // namespace inquest
