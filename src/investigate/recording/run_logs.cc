#include "investigate/recording/run_logs.h"

#include "base/text.h"
#include "investigate/recording/run_document.h"
#include "os/small_files.h"
#include "readers/excerpt.h"
#include "readers/recorded/usage_document.h"
#include "readers/source_name.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

std::string withOldLineNumbers(const std::string& excerpt) {
  // Each takes a byte of memory.
  constexpr uint64_t kMostBlankLines = uint64_t{256} << 20U;
  const auto stream = restoreLineNumbers(excerpt, kMostBlankLines);
  std::string text;
  std::vector<char> block(size_t{64} << 10U);
  for (size_t count = 0; (count = stream->read(block).value_or(0)) > 0;) text.append(block.data(), count);
  return text;
}

}  // namespace

void addLogsOf(const Recording& recording, std::vector<RunLog>& logs) {
  const std::vector<std::string> folders = sourceFoldersOf(recording);
  std::vector<std::pair<std::tuple<bool, int, int>, RunLog>> found;
  for (size_t index = 0; index < folders.size(); ++index) {
    const Part& part = recording.parts[index];
    const int place = part.rank.value_or(part.task.value_or(0));
    if (auto segments = segmentsIn(part.folder); !segments.empty())
      found.push_back({{false, -part.attempt, place},
                       {folders[index] + "output.log", part.node, part.pod, {}, part.rank, true, std::move(segments)}});
    for (const std::string& name : namesIn(part.folder)) {
      if (!name.starts_with(kEvidencePrefix)) continue;
      found.push_back({{true, -part.attempt, place},
                       {.source = folders[index] + name.substr(kEvidencePrefix.size()),
                        .node = part.node,
                        .pod = part.pod,
                        .text = std::make_shared<std::string>(readRegularFile(part.pathOf(name)).value_or(""))}});
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
  for (auto& [order, log] : found) logs.push_back(std::move(log));
}

void addLogsOf(const Bundle& bundle, std::span<const Allocation> allocation, std::vector<RunLog>& logs) {
  std::set<std::string> known;
  for (const RunLog& log : logs) known.insert(log.source);
  std::map<std::string_view, const Allocation*> byPod;
  for (const Allocation& place : allocation) byPod[place.pod] = &place;
  for (const BundledFile& file : bundle.artifacts) {
    if (known.contains(file.source) || file.source == kUsageFile) continue;
    const Log named = logNamed(file.source);
    RunLog log{file.source, named.owner.node, {},
               {},          named.owner.rank, file.author == "job" && !file.source.ends_with(".json")};
    if (const auto folders = split(file.source, '/'); named.isContainers()) {
      log.pod = folders[folders.size() - 2];
      log.container = folders.back().substr(0, folders.back().find('.'));
    }
    if (const auto place = byPod.find(log.pod); place != byPod.end() && !log.pod.empty()) {
      log.node = place->second->node;
      if (place->second->ranks.size() == 1) log.rank = place->second->ranks.front();
    }
    log.text = std::make_shared<std::string>(file.isCut ? withOldLineNumbers(file.text) : file.text);
    log.isCut = file.isCut;
    logs.push_back(std::move(log));
  }
  std::ranges::stable_partition(logs, &RunLog::isOutput);
}

Json logSourceAsJson(const RunLog& log) {
  uint64_t bytes = log.text ? log.text->size() : 0;
  for (const OutputSegment& segment : log.segments) bytes += segment.size();
  return JsonObject{{"source", log.source},     {"node", orNull(log.node)},
                    {"pod", orNull(log.pod)},   {"container", orNull(log.container)},
                    {"rank", orNull(log.rank)}, {"bytes", bytes},
                    {"is_output", log.isOutput}};
}

}  // namespace inquest
