#include "health/node_checker.h"

#include "diagnosis/node_health.h"
#include "health/gpu_identities.h"
#include "node/collectors.h"
#include "os/small_files.h"
#include "readers/snapshot/snapshot.h"
#include "rules/builtin_rules.h"
#include "slurm/node_config.h"

namespace inquest {
namespace {

void collectDeepIfIdle(SnapshotDraft& draft, const CheckRequest& request) {
  const Json snapshot = draft.document;
  // DCGM numbers all of the node's GPUs, and a confined process only its own.
  auto gpus = textAt(snapshot, "nvidia.lists_all") == "false" ? failure("only some GPUs can be seen from here")
                                                              : request.freeGpus(snapshot);
  if (!gpus) {
    draft.couldNotLook("deep", gpus.error().message);
    return;
  }
  const auto all = gpusInSnapshot(snapshot);
  // A GPU that does not say whether it runs anything counts as busy.
  std::erase_if(*gpus, [&](const Device& device) {
    return std::ranges::none_of(
        all, [&](const Json* gpu) { return textAt(*gpu, "pci") == device.pci && integerAt(*gpu, "processes") == 0; });
  });
  if (gpus->empty()) {
    draft.couldNotLook("deep", "no GPU is known to be free of jobs");
    return;
  }
  draft.document["deep_tested_all"] = gpus->size() == all.size();
  collectDeep(draft, *gpus);
}

}  // namespace

NodeChecker::NodeChecker(const Settings& settings, std::vector<RuleFile> siteRules)
    : settings_(settings),
      store_(settings, settings.node),
      slurmConfig_(loadSlurmNodeConfig(settings.node)),
      siteRules_(std::move(siteRules)) {}

const ArtifactReader& NodeChecker::reader() const {
  if (reader_) return *reader_;
  RuleBook book = builtinNodeRules();
  for (const RuleFile& file : siteRules_) addRuleFiles(book, {file}, /*fromSite=*/true);
  return reader_.emplace(rules_.emplace(std::move(book)), 1);
}

NodeFiles NodeChecker::collect(const CheckRequest& request) const {
  // Without a state folder a check still works, but sees no growth.
  const bool hasState = store_.prepare().has_value();
  const std::string countersFile = store_.pathOf("counters.json");
  SnapshotDraft draft(settings_, store_.pathOf(""), parseJson(readTrustedFile(countersFile).value_or("")));
  std::optional<MountProbes> mounts;
  std::optional<SiteProbes> site;
  if (!request.isQuick) {
    mounts.emplace(draft);
    site.emplace(draft);
  }
  collectExpectations(draft, slurmConfig_.gpus);
  collectBus(draft);
  collectAmd(draft);
  collectNvidia(draft);
  collectInfiniband(draft);
  if (!request.kernelLines) {
    collectKernelLog(draft, scanner());
  } else if (draft.isOn("kernel_log")) {
    draft.files.push_back({std::string(kKernelFile), *request.kernelLines});
    draft.looked("kernel_log", "followed by the agent");
  }
  if (!request.isQuick) {
    collectDcgmHealth(draft);
    collectAmdSmi(draft);
    mounts->finish(draft);
    site->finish(draft);
  }
  if (request.freeGpus && draft.isOn("deep")) collectDeepIfIdle(draft, request);
  if (const Json counters = draft.counters.toSave(); hasState && !counters.is_null())
    static_cast<void>(replaceFile(countersFile, formatJson(counters)));
  if (hasState) recallGpuIdentities(draft.document, store_.pathOf("gpus.json"));
  return draft.finish();
}

NodeHealth NodeChecker::grade(const NodeFiles& files) const {
  Evidence evidence;
  for (const CollectedFile& file : files.files)
    reader().read({file.source, std::make_unique<MemoryStream>(file.text)}, evidence);
  return gradeNode(evidence, snapshotIn(files), scanner().rules());
}

bool passedDeepCheck(const NodeFiles& files, const NodeHealth& health) {
  return textAt(snapshotIn(files), "deep_tested_all") == "true" &&
         std::ranges::none_of(health.results, [](const CheckResult& result) {
           return result.check == "deep" && result.grade > Grade::kWarning;
         });
}

void NodeChecker::addFailedDeepCheck(const NodeStore& store, NodeHealth& health) const {
  const auto look = store.kept(kFailedDeepLook);
  for (const CheckResult& result : look ? grade(*look).results : std::vector<CheckResult>()) {
    if (result.check == "deep" && result.grade == Grade::kFault) health.results.insert(health.results.begin(), result);
  }
}

}  // namespace inquest
