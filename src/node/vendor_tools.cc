#include <fmt/format.h>

#include "base/text.h"
#include "node/collectors.h"
#include "readers/document.h"

namespace inquest {
namespace {

bool hasGpusOf(const SnapshotDraft& draft, std::string_view vendor) {
  return draft.document.contains(vendor) && !itemsAt(draft.document.at(vendor), "gpus").empty();
}

void runAmdDeep(SnapshotDraft& draft, const std::string& indexes) {
  const CheckSettings& check = draft.settings.check;
  if (check.amdDeepCommand.empty()) {
    draft.couldNotLook("deep", "check.amd_deep_command is not set");
    return;
  }
  ChildOptions options = draft.alone("deep" + indexes, check.deepTimeout, AtDeadline::kAsk);
  options.environment = {"ROCR_VISIBLE_DEVICES=" + indexes, "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                         "GPU_DEVICE_ORDINAL"};
  const Finished run = startProgram(check.amdDeepCommand, draft.settings.path, options).finish();
  constexpr int kCannotRun = 126;
  if (run.how != Finished::How::kExited || run.status >= kCannotRun) {
    draft.couldNotLook("deep", run.problem());
    return;
  }
  draft.list("commands")
      .emplace_back(JsonObject{{"check", "deep"}, {"result", run.ok() ? "pass" : "fault"}, {"text", run.problem()}});
  draft.looked("deep", "GPUs " + indexes);
}

}  // namespace

void addDcgmDiag(SnapshotDraft& draft, const std::string& check, std::string source, const std::string& output) {
  const std::string json = output.substr(std::min(output.find('{'), output.size()));
  const std::string lowered = lowerCased(json);
  draft.files.push_back({std::move(source), json});
  if (contains(lowered, "\"skip\"")) {
    draft.couldNotLook(check, "dcgmi diag skipped some tests, and a skip is not a pass");
  } else if (contains(lowered, "\"runtime_error\"") || !parseJson(json).is_object() ||
             !containsAny(lowered, {"\"pass\"", "\"fail\"", "\"warn\""})) {
    draft.couldNotLook(check, "dcgmi diag did not finish");
  } else {
    draft.looked(check, "dcgmi diag");
  }
}

void collectDcgmHealth(SnapshotDraft& draft) {
  if (!draft.isOn("dcgm") || !hasGpusOf(draft, "nvidia")) return;
  const std::string tool = findProgram("dcgmi", draft.settings.path);
  if (tool.empty()) return;
  const auto health = [&](const std::string& flag, const std::string& next) {
    return Child::start({tool, "health", "-g", "0", flag, next}, draft.alone("dcgm", draft.settings.check.timeout))
        .finish();
  };
  Finished run = health("-c", "-j");
  // The watches end with DCGM's daemon. Setting them again would drop a site's own choice, so only set missing ones.
  if (run.how == Finished::How::kExited && contains(lowerCased(run.out + run.err), "watches not enabled")) {
    run = health("-s", "a");
    if (run.ok()) {
      draft.couldNotLook("dcgm", "its health watches were only now set, and need a minute");
      return;
    }
  }
  if (!contains(run.out, "\"Overall Health\"")) {
    draft.couldNotLook("dcgm", "dcgmi: " + run.problem());
    return;
  }
  draft.files.push_back({std::string(kDcgmHealthFile), run.out});
  draft.looked("dcgm", "its health watches");
}

void collectAmdSmi(SnapshotDraft& draft) {
  const std::string tool = hasGpusOf(draft, "amd") ? findProgram("amd-smi", draft.settings.path) : "";
  if (tool.empty()) return;
  const Finished run = Child::start({tool, "metric", "--ecc", "--json"},
                                    draft.alone("amd-smi", draft.settings.check.timeout, AtDeadline::kAsk))
                           .finish();
  if (run.ok()) {
    draft.files.push_back({"amd-smi.json", run.out});
  } else {
    draft.couldNotLook(run.timedOut() ? "gpu_driver" : "gpu_state", "amd-smi: " + run.problem(), run.timedOut());
  }
}

void collectDeep(SnapshotDraft& draft, std::span<const Device> gpus) {
  std::string indexes;
  for (const Device& gpu : gpus) indexes += fmt::format("{}{}", indexes.empty() ? "" : ",", gpu.index.value_or(0));
  if (!hasGpusOf(draft, "nvidia")) {
    runAmdDeep(draft, indexes);
    return;
  }
  const CheckSettings& check = draft.settings.check;
  ChildOptions options = draft.alone("deep" + indexes, check.deepTimeout, AtDeadline::kAsk);
  // DCGM refuses to run under this variable, which an epilog has.
  options.environment = {"CUDA_VISIBLE_DEVICES"};
  const Finished run = startProgram({"dcgmi", "diag", "-r", std::to_string(check.deepLevel), "-i", indexes, "-j"},
                                    draft.settings.path, options)
                           .finish();
  if (!contains(run.out, "test_categories")) {
    draft.couldNotLook("deep", "dcgmi diag: " + run.problem());
    return;
  }
  addDcgmDiag(draft, "deep", std::string(kDeepFile), run.out);
}

}  // namespace inquest
