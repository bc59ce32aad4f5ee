#include "record/identity.h"

#include <sys/stat.h>

#include <random>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "investigate/recording/recorded_run.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "store/recording/local_runs.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

constexpr size_t kIdDigits = 12;
constexpr size_t kKeyDigits = 8;

std::string firstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::string_view value = environmentVariable(name); !value.empty()) return std::string(value);
  }
  return {};
}

std::optional<int> numberOfVariable(std::initializer_list<const char*> names) {
  const auto number = parseInteger(firstVariable(names));
  return number >= 0 && number < INT32_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

/// A launcher's flag, with '-' or '_' in its name, and with '=' or not.
std::string flagOfCommand(const Command& command, std::string_view name) {
  for (size_t index = 0; index < command.size(); ++index) {
    const size_t sign = command[index].find('=');
    std::string flag = command[index].substr(0, sign);
    std::ranges::replace(flag, '_', '-');
    if (flag != name) continue;
    if (sign != std::string::npos) return command[index].substr(sign + 1);
    return index + 1 < command.size() ? command[index + 1] : "";
  }
  return {};
}

/// It starts the ranks itself, or may.
bool mayLaunchRanks(const Command& command) {
  return std::ranges::any_of(command, [](std::string_view word) {
    return word.ends_with(".sh") || word.starts_with("torch.distributed.") ||
           isOneOf(baseName(word), {"torchrun", "accelerate", "deepspeed", "mpirun", "mpiexec", "srun", "sh", "bash"});
  });
}

void findPlace(const Launch& launch, RunIdentity& identity) {
  if (!firstVariable({"TORCHELASTIC_RUN_ID", "LOCAL_RANK"}).empty()) identity.rank = numberOfVariable({"RANK"});
  if (identity.rank) return;
  identity.task = numberOfVariable(
      {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PET_NODE_RANK", "NODE_RANK", "RANK", "JOB_COMPLETION_INDEX"});
  if (numberOfVariable({"SLURM_STEP_NUM_TASKS"}) > 1) identity.task = numberOfVariable({"SLURM_PROCID"});
  if (const auto node = parseInteger(flagOfCommand(launch.command, "--node-rank"));
      !identity.task && node >= 0 && node < INT32_MAX)
    identity.task = static_cast<int>(*node);
  if (!mayLaunchRanks(launch.command)) identity.rank = identity.task;
}

/// Where the nodes of one run meet; empty for a run of one node.
std::string meetingPlaceOf(const Launch& launch, const RunIdentity& identity) {
  const Command& command = launch.command;
  if (const std::string nodes = flagOfCommand(command, "--nnodes"); !nodes.empty() && nodes != "1") {
    const std::string flags = flagOfCommand(command, "--rdzv-endpoint") + flagOfCommand(command, "--rdzv-id") +
                              flagOfCommand(command, "--master-addr") + flagOfCommand(command, "--master-port");
    if (!flags.empty()) return flags;
  }
  if ((!identity.rank && !identity.task) || numberOfVariable({"WORLD_SIZE"}) == 1) return {};
  if (const std::string master = firstVariable({"PET_RDZV_ENDPOINT", "PET_MASTER_ADDR", "MASTER_ADDR"});
      !master.empty())
    return (startsWithAny(master, {"localhost", "127.", "::1"}) ? hostName() : master) +
           firstVariable({"PET_MASTER_PORT", "MASTER_PORT"}) + firstVariable({"TORCHELASTIC_RUN_ID"});
  // The pods of an indexed Job are called JOB-INDEX.
  if (!firstVariable({"JOB_COMPLETION_INDEX"}).empty()) return hostName().substr(0, hostName().rfind('-'));
  return firstVariable({"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PBS_JOBID", "LSB_JOBID"});
}

/// One job may run several things, in turn or side by side. This is the same on all ranks, and after a requeue.
std::string nameInsideJob(const Launch& launch) {
  constexpr size_t kCommandDigits = 6;
  if (!launch.name.empty()) return launch.name;
  if (numberOfVariable({"SLURM_STEP_NUM_TASKS"}) > 1) return "step" + firstVariable({"SLURM_STEP_ID"});
  std::string words = packJson(launchAsJson(launch).at("params"));
  for (size_t index = 0; index < launch.command.size(); ++index) {
    const std::string& word = launch.command[index];
    const bool namesRank = word.starts_with("--") &&
                           containsAny(word, {"node_rank", "node-rank", "machine_rank", "local_rank", "local-rank"});
    if (!namesRank) words.append(word).append(" ");
    if (namesRank && !contains(word, "=")) ++index;
  }
  return sha256Of(words).substr(0, kCommandDigits);
}

void findScheduler(const Launch& launch, RunIdentity& identity) {
  const bool isAlone = launch.isInteractive && !identity.rank && !identity.task;
  if (const std::string job = firstVariable({"SLURM_JOB_ID"}); !job.empty() && !isAlone) {
    identity.scheduler = Scheduler::kSlurm;
    identity.cluster = firstVariable({"SLURM_CLUSTER_NAME"});
    const std::string arrayTask = firstVariable({"SLURM_ARRAY_TASK_ID"});
    identity.job = arrayTask.empty() ? job : firstVariable({"SLURM_ARRAY_JOB_ID"}) + "_" + arrayTask;
    identity.id =
        asFileName(fmt::format("{}-{}", recordingIdOfJob(identity.cluster, identity.job), nameInsideJob(launch)));
  } else if (!firstVariable({"KUBERNETES_SERVICE_HOST"}).empty()) {
    identity.space = firstVariable({"POD_NAMESPACE"});
    if (identity.space.empty())
      identity.space = trim(readRegularFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace").value_or(""));
    if (isAlone) return;
    identity.scheduler = Scheduler::kKubernetes;
    identity.pod = firstVariable({"POD_NAME", "HOSTNAME"});
    if (identity.pod.empty()) identity.pod = hostName();
  }
}

/// The latest run of this launch, if it is still going.
std::string runToJoin(const RunIdentity& identity, const LocalRuns& runs, Instant now) {
  for (const std::string& id : runs.ids()) {
    if (!id.starts_with(identity.launchKey + "-")) continue;
    const Recording known = runs.load(id, now);
    return !known.parts.empty() && (known.isLive() || identity.isRestart) ? id : "";
  }
  return {};
}

}  // namespace

RunIdentity identityOf(const Launch& launch, bool isWrapper) {
  RunIdentity identity;
  findPlace(launch, identity);
  findScheduler(launch, identity);
  identity.isRestart = numberOfVariable({"TORCHELASTIC_RESTART_COUNT"}) > 0;
  const bool isInherited = !firstVariable({"INQUEST_RUN_SOCKET"}).empty();
  // A wrapped script that wraps its own commands makes a run of each.
  const bool standsAlone = isInherited && isWrapper && !identity.rank && !identity.task;
  if (const std::string given = firstVariable({"INQUEST_RUN_ID"}); !given.empty() && !standsAlone) {
    identity.id = asFileName(given);
    identity.isNested = isInherited;
  }
  if (!identity.id.empty()) return identity;
  // torchrun makes a folder for each launch.
  const std::string errorFile = firstVariable({"TORCHELASTIC_ERROR_FILE"});
  if (contains(errorFile, "/attempt_") && firstVariable({"LOCAL_WORLD_SIZE"}) == firstVariable({"WORLD_SIZE"})) {
    identity.id = sha256Of(hostName() + errorFile.substr(0, errorFile.rfind("/attempt_"))).substr(0, kIdDigits);
  } else if (const std::string place = meetingPlaceOf(launch, identity); !place.empty()) {
    identity.launchKey = sha256Of(fmt::format("{} {} {}", identity.space, place, launch.name)).substr(0, kKeyDigits);
  }
  return identity;
}

Result<OpenedPart> openPart(const RunIdentity& identity, JsonObject start, const Settings& settings) {
  const LocalRuns runs(settings.stateDir);
  const Instant now = currentTime();
  std::random_device random;
  const std::string fresh = fmt::format("{:08x}{:08x}", random(), random());
  std::string id = identity.id.empty() ? fresh.substr(0, kIdDigits) : identity.id;
  Result<Descriptor> turn;
  if (!identity.launchKey.empty()) {
    turn = makeFolder(settings.stateDir, S_IRWXU).and_then([&] {
      return lockFile(settings.stateDir + "/launch.lock", std::chrono::seconds(2));
    });
    id = runToJoin(identity, runs, now);
    if (id.empty()) id = identity.launchKey + "-" + fresh.substr(0, kKeyDigits);
  }
  const JsonObject place{{"run", id},
                         {"launch", orNull(identity.launchKey)},
                         {"nested", identity.isNested},
                         {"node", settings.node},
                         {"rank", orNull(identity.rank)},
                         {"task", orNull(identity.task)},
                         {"scheduler", nameOf(identity.scheduler)},
                         {"cluster", orNull(identity.cluster)},
                         {"job", orNull(identity.job)},
                         {"namespace", orNull(identity.space)},
                         {"pod", orNull(identity.pod)},
                         {"recorder_pid", getpid()},
                         {"process_space", processSpace()}};
  start.insert(place.begin(), place.end());
  return PartWriter::create(runs.folderOf(id), std::move(start), now).map([&](PartWriter writer) {
    return OpenedPart{id, std::move(writer)};
  });
}

}  // namespace inquest
