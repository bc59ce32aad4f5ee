#include "server/dashboard/waiting_sample.h"

#include <fmt/format.h>

#include "os/machine.h"
#include "readers/slurm/capacity.h"
#include "server/revision.h"

namespace inquest {

void addWaitingSample(Site& site, const Investigator& investigator) {
  constexpr int kNodes = 12;
  const Instant submitted = std::chrono::floor<std::chrono::seconds>(currentTime() - std::chrono::minutes(18));
  const std::string record = fmt::format(
      "JobId=4190 JobName=next-in-line\n   UserId=sample(1000) GroupId=sample(1000)\n   JobState=PENDING "
      "Reason=Resources\n"
      "   SubmitTime={}T{}\n   Partition=gpu NumNodes=8 MinCPUsNode=64 MinMemoryNode=512G\n   TresPerNode=gres:gpu:8\n",
      formatDate(submitted), formatClock(submitted));
  JsonArray nodes;
  for (int number = 1; number <= kNodes; ++number) {
    const bool isBusy = number > 8;
    const std::string_view state = isBusy ? "allocated" : "idle";
    nodes.emplace_back(JsonObject{{"NodeList", fmt::format("gpu-{:03}", number)},
                                  {"StateLong", number == 5 ? "drained" : state},
                                  {"Gres", "gpu:8"},
                                  {"GresUsed", isBusy ? "gpu:8" : "gpu:0"},
                                  {"Memory", "1000000"},
                                  {"AllocMem", "0"},
                                  {"CPUsState", "0/96/0/96"}});
  }
  const JsonObject job{{"Partition", "gpu"},
                       {"NumNodes", "8"},
                       {"TresPerNode", "gres:gpu:8"},
                       {"MinCPUsNode", "64"},
                       {"MinMemoryNode", "512G"}};
  const Sources sources{
      "4190",
      {{"scontrol-job.txt", record, "scheduler"},
       {std::string(kCapacityFile), formatJson(JsonObject{{"schema", kCapacitySchema}, {"job", job}, {"nodes", nodes}}),
        "scheduler"}}};
  RunRecord run{"sample-next-in-line", {}, Scheduler::kSlurm, {}, "job", "4190", "sample", submitted};
  site.store.addRun(run, std::nullopt);
  site.store.nameRun(run.id, "samples", "next-in-line", {});
  ReadProgress progress;
  saveRevision(site, run, investigator.ofSources(sources, progress), 1);
  site.store.settle(run, std::nullopt);
}

}  // namespace inquest
