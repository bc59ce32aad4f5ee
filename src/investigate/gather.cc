#include "investigate/gather.h"

#include <fmt/format.h>

#include "base/text.h"
#include "files/file_collector.h"
#include "os/file_rights.h"

namespace inquest {
namespace {

constexpr size_t kMostGaps = 1000;

Error whyUnusable(const std::string& target, const std::vector<Gap>& skipped) {
  const std::string name = target == "-" ? "stdin" : target;
  if (skipped.empty()) return {name + ": holds no log text"};
  const Gap& first = skipped.front();
  if (first.what == name) return {name + ": " + first.why};
  return {fmt::format("{}: holds no log text ({}: {}{})", name, first.what, first.why,
                      skipped.size() > 1 ? fmt::format("; {} more skipped", skipped.size() - 1) : "")};
}

std::string authorOf(const Log& log) {
  if (log.showsRun() && log.workloads.empty()) return "job";
  const bool hasDraDevices = !log.devices.empty() && log.devices.front().device.dra;
  if (!log.workloads.empty() || !log.claims.empty() || hasDraDevices || log.scheduler == Scheduler::kKubernetes)
    return "scheduler";
  return log.hasKernelLines || !log.ofNode.empty() || !log.devices.empty() ? "node" : "job";
}

void addGaps(Evidence& evidence, const std::vector<Gap>& more) {
  for (const Gap& gap : more) {
    if (std::ranges::find(evidence.gaps, gap.what, &Gap::what) == evidence.gaps.end()) evidence.gaps.push_back(gap);
  }
}

void limitGaps(std::vector<Gap>& gaps) {
  if (const size_t count = gaps.size(); count > kMostGaps) {
    gaps.resize(kMostGaps);
    gaps.push_back({counted(count - kMostGaps, "further file"), "skipped likewise", {}});
  }
}

void readFiles(std::vector<InputFile> files, const ArtifactReader& reader, bool keeps, ReadProgress& progress,
               Gathered& gathered) {
  FileCollector collector(std::move(files), progress.bytesRead);
  Evidence& evidence = gathered.evidence;
  while (auto artifact = collector.next()) {
    const size_t logsBefore = evidence.logs.size();
    Excerpt excerpt;
    reader.read(std::move(*artifact), evidence, keeps ? &excerpt : nullptr);
    if (!keeps || evidence.logs.size() == logsBefore) continue;
    std::string text = excerpt.finish();
    gathered.kept.push_back(
        {evidence.logs.back().source, std::move(text), authorOf(evidence.logs.back()), excerpt.wasCut()});
  }
  evidence.gaps.insert(evidence.gaps.end(), collector.skipped().begin(), collector.skipped().end());
}

}  // namespace

Gathered gatherSources(const Sources& sources, const ArtifactReader& reader, bool keeps, ReadProgress& progress) {
  Gathered gathered{{{}, sources.gaps}, sources.assumptions, {}, sources.runId};
  {
    const FileRights rights(sources.filesOwner);
    readFiles(sources.files, reader, keeps, progress, gathered);
  }
  for (const BundledFile& file : sources.texts) {
    reader.read({file.source, std::make_unique<MemoryStream>(file.text)}, gathered.evidence);
    if (keeps) gathered.kept.push_back(file);
  }
  limitGaps(gathered.evidence.gaps);
  return gathered;
}

Result<Gathered> gatherFiles(const std::vector<std::string>& targets, const ArtifactReader& reader, bool keeps,
                             ReadProgress& progress) {
  auto inputs = listInputs(targets);
  if (!inputs) return tl::unexpected(inputs.error());
  progress.totalBytes = inputs->totalBytes;
  Gathered gathered;
  Evidence& evidence = gathered.evidence;
  readFiles(std::move(inputs->files), reader, keeps, progress, gathered);
  evidence.gaps.insert(evidence.gaps.end(), inputs->gaps.begin(), inputs->gaps.end());
  // `*.out` names the empty files of a sweep too, so one good target is enough.
  if (evidence.logs.empty()) return tl::unexpected(whyUnusable(targets.front(), evidence.gaps));
  limitGaps(evidence.gaps);
  gathered.assumptions = std::move(inputs->assumptions);
  return gathered;
}

Gathered gatherBundle(const Bundle& bundle, const ArtifactReader& reader) {
  Gathered gathered;
  for (const BundledFile& file : bundle.artifacts) {
    reader.read({file.source, file.isCut ? restoreLineNumbers(file.text) : std::make_unique<MemoryStream>(file.text)},
                gathered.evidence);
  }
  addGaps(gathered.evidence, bundle.gaps);
  limitGaps(gathered.evidence.gaps);
  return gathered;
}

}  // namespace inquest
