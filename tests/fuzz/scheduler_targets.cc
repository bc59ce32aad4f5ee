#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <ranges>

#include "execute/polyaxon/run_override.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "health/gres_gpus.h"
#include "node/usage/gpu_share.h"
#include "slurm/job_origin.h"
#include "slurm/output_files.h"

namespace inquest::fuzz {
namespace {

/// Slurm's programs become scripts that print the files of their names.
SlurmClient slurmThatAnswers(std::string_view files) {
  constexpr auto kPrograms = std::to_array<std::string_view>({"sacct", "scontrol", "sinfo", "squeue"});
  const auto answers = filesIn(files);
  std::vector<CollectedFile> made;
  for (const std::string_view program : kPrograms) {
    made.push_back({std::string(program), "#!/bin/sh\nexec /bin/cat \"$0.out\"\n"});
    made.push_back({std::string(program) + ".out", textOfFile(answers, program)});
  }
  const std::string folder = folderWith(made);
  for (const std::string_view program : kPrograms)
    require(chmod((folder + "/" + std::string(program)).c_str(), S_IRWXU) == 0, "the stand-ins can be run");
  setenv("PATH", folder.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): a target has one thread
  Settings settings;
  settings.slurmConf = "/dev/null";
  return slurmFor(settings);
}

}  // namespace

void fuzzSlurmAnswers(std::string_view files) {
  const SlurmClient slurm = slurmThatAnswers(files);
  std::vector<std::string> problems;
  for (const JobAttempts& job : findJobs(slurm, "4182", problems) | std::views::take(1)) {
    shapeOfJob(slurm, job.back());
    storedEnvironmentOf(slurm, job.back());
    outputGlobOf(job.back().name, job.back());
  }
  static_cast<void>(queuedJob(slurm, "4182"));
  static_cast<void>(commentsOfUser(slurm, 1000));
  static_cast<void>(slurm.listNodes());
  static_cast<void>(slurm.lookUp("gpu01"));
  static_cast<void>(slurm.gresInUse("gpu01"));
}

void fuzzGpuList(std::string_view list) {
  static const Json snapshot = parseJson(R"({"nvidia": {"gpus": [{"uuid": "GPU-1a", "minor": 1}, {"minor": 0}]}})");
  gpusOfJob(list, snapshot, {});
  gpusOfJobByFiles(list, snapshot);
  const GpuLook look{{{.device = {.uuid = "GPU-1a"}, .aliases = {"MIG-2b"}}, {.device = {.uuid = "GPU-1b"}}}};
  const std::string text(list);
  UsageSample sample;
  GpuShare().add(look, look, {text, text, text}, {.isInside = true}, "gpu01", sample);
}

void fuzzPolyaxonfile(std::string_view json) {
  const PolyaxonRun run{.record = JsonObject{{"raw_content", json}, {"content", json}}};
  for (const PolyaxonReplica& replica : replicasOf(run.compiled())) {
    OperationProgram(run, replica, Json()).program();
    memoryOfReplica(replica);
    gpusOfReplica(replica);
  }
  const Adaptation adaptation{.settings = {{{.argument = "--batch-size"}, "4"}}, .avoidedNodes = {"gpu-004"}};
  if (const auto first = overrideFor(run, Json(), adaptation, {}))
    static_cast<void>(overrideFor(run, first->content, {.memory = int64_t{1} << 36U}, {}));
}

}  // namespace inquest::fuzz
