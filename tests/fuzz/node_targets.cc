#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "kubernetes/pod_resources.h"
#include "kubernetes/probe.h"
#include "node/collectors.h"
#include "node/container_logs.h"
#include "node/kernel_log.h"
#include "node/nvidia_sources.h"
#include "node/usage/amd_meter.h"
#include "node/usage/control_group.h"
#include "node/usage/host_meter.h"
#include "node/usage/process_table.h"
#include "node/usage/slurm_steps.h"
#include "node/usage/tpu_sources.h"

namespace inquest::fuzz {

void fuzzKernelRecords(std::string_view records) {
  Settings settings;
  settings.root = folderWith({{{"dev/kmsg", std::string(records)}, {"proc/stat", "btime 1773450000\n"}}});
  SnapshotDraft draft(settings, settings.root, Json());
  collectKernelLog(draft, builtinReader().scanner());
}

void fuzzContainerLog(std::string_view lines) {
  ContainerLogs logs(folderWith({{{"trainer/0.log", std::string(lines)}}}));
  require(logs.finish().size() == 1, "a container's file is one log");
}

/// The collectors and meters that only read files.
void fuzzSystemTree(std::string_view files) {
  const auto texts = filesIn(files);
  Settings settings;
  settings.root = folderWith(texts);
  // No path to measure is among the mounts of the seeds, since each takes a process.
  settings.check.disks = {};
  settings.check.mounts = {"/not/mounted"};
  SnapshotDraft draft(settings, settings.root, parseJson(textOfFile(texts, "counters.json")));
  MountProbes(draft).finish(draft);
  collectExpectations(draft, 8);
  collectBus(draft);
  collectAmd(draft);
  collectInfiniband(draft);
  checkFiles(draft.finish().files);

  const SystemTree& tree = draft.tree;
  HostMeter().read(tree, kNow);
  AmdMeter().read(tree);
  findSlurmJobs(tree, "gpu01");
  ProcessTable(tree).family({10}, {});
  tree.jobOf(11);
  const ControlGroup group = ControlGroup::ofProcess(tree, "11");
  group.totals(tree);
  group.memoryLimit(tree);
  group.allottedCores(tree);
  group.quotaCores(tree);
}

/// Of the kubelet, libtpu, the TPU plugin, nvidia-smi, amdgpu's table and the probe's script.
void fuzzNodeAnswer(std::string_view bytes) {
  static const SystemTree tree(folderWith({}));
  const std::string answer(bytes);
  parsePodResources(answer);
  static_cast<void>(parseLibtpuMetric(answer));
  static_cast<void>(parseTpuPlugin(bytes));
  summariseSmi({Finished::How::kExited, 0, answer}, tree);
  trimmedSmiXml(bytes);
  AmdThrottling().read(bytes, /*isGraphicsCard=*/false);
  static_cast<void>(parseProbeOutput({answer}, "gpu01"));
}

}  // namespace inquest::fuzz
