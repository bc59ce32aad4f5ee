#include "diagnosis/runs.h"

#include <map>
#include <set>

#include <re2/re2.h>

#include "base/cursor.h"
#include "diagnosis/records.h"

namespace inquest {
namespace {

using Groups = std::map<std::string, std::vector<const Log*>>;

template <typename Accepts>
bool anyObservation(const Log& log, Accepts accepts) {
  return std::ranges::any_of(
      log.segments, [&](const Segment& segment) { return std::ranges::any_of(segment.observations, accepts); });
}

bool hasProgress(const Log& log) {
  return std::ranges::any_of(log.segments, [](const Segment& segment) { return segment.progress.advance > 0; });
}

std::string_view folderOf(std::string_view path) { return path.substr(0, path.size() - baseName(path).size()); }

/// The path without the parts that tell one run's files apart: stream, rank, host and attempt.
std::string runNameOf(const Log& log) {
  static const RE2 ending(R"((?i)(?:[._](?:gz|zst|xz|bz2|log|txt|out|err|stdout|stderr|\d))+$)");
  static const RE2 tracker(
      R"((?:^|/)(?:wandb/.*|[^/]+/attempt_\d+/.*|attempt_\d+/.*|\d{1,3}|(?:std)?(?:out|err)(?:put|or)?)$)");
  static const RE2 process(
      R"((?i)(?:^|[-_./])(?:(?:local|global)?[-_]?(?:rank|worker|workerlog|node|host|gpu|task|proc|pod|replica|trainer)[-_.]?\d+(?:-[a-z0-9]{5})?|master(?:-\d+)?|launcher(?:-[a-z0-9]{5})?|chief|stdout|stderr)\b)");
  std::string name = log.source;
  if (const size_t host = log.owner.node.empty() ? std::string::npos : name.find(log.owner.node);
      host != std::string::npos) {
    name.erase(host, log.owner.node.size());
  }
  if (!contains(lowerCased(name), "lora")) RE2::GlobalReplace(&name, process, "");
  // A number after a point is a rotated log's, unless it is a decimal fraction.
  const size_t suffix = name.rfind('.');
  const bool endsInName = suffix != std::string::npos && std::ranges::all_of(name.substr(suffix + 1), isAlpha) &&
                          suffix > 0 && isDigit(name[suffix - 1]);
  if (endsInName) {
    name.resize(suffix);
  } else {
    RE2::Replace(&name, ending, "");
  }
  RE2::Replace(&name, tracker, "");
  return name;
}

std::set<int> ranksIn(const std::vector<const Log*>& logs) {
  std::set<int> ranks;
  for (const Log* log : logs) {
    if (log->owner.rank) ranks.insert(*log->owner.rank);
    for (const Segment& segment : log->segments) {
      for (const Placement& placement : segment.placements) {
        if (placement.who.rank) ranks.insert(*placement.who.rank);
      }
    }
  }
  return ranks;
}

/// Whether the groups hold different ranks of one run.
bool divideTheRanks(const Groups& groups) {
  std::set<int> all;
  size_t withRanks = 0;
  // Where every file trains, its few labelled lines are its errors.
  const auto trains = [](const auto& group) {
    return std::ranges::any_of(group.second, [](const Log* log) { return hasProgress(*log); });
  };
  const auto waits = [](const auto& group) {
    return std::ranges::any_of(group.second, [](const Log* log) {
      return anyObservation(*log, [](const Observation& seen) {
        return seen.rule->kind == Kind::kTimeout || seen.rule->kind == Kind::kLostPeer;
      });
    });
  };
  if (std::ranges::all_of(groups, trains) && std::ranges::none_of(groups, waits)) return false;
  for (const auto& [name, logs] : groups) {
    const std::set<int> ranks = ranksIn(logs);
    if (!ranks.empty()) ++withRanks;
    for (const int rank : ranks) {
      if (!all.insert(rank).second) return false;
    }
  }
  return withRanks > 1 && 2 * withRanks > groups.size();
}

/// Whether files are named as a sweep names them, and not as the several logs of one program.
bool formASeries(const Groups& groups) {
  std::set<std::string_view> folders;
  std::set<std::string_view> names;
  size_t numbered = 0;
  size_t training = 0;
  for (const auto& [name, logs] : groups) {
    folders.insert(folderOf(logs.front()->source));
    names.insert(baseName(logs.front()->source));
    if (std::ranges::any_of(name, isDigit)) ++numbered;
    if (std::ranges::any_of(logs, [](const Log* log) { return hasProgress(*log); })) ++training;
  }
  return (folders.size() == groups.size() && names.size() == 1) || numbered == groups.size() || training >= 3 ||
         groups.size() >= 4;
}

/// The known id that a file's name holds as a whole number.
std::optional<std::string> jobIdIn(std::string_view name, const std::set<std::string>& ids) {
  for (Cursor cursor(name); !cursor.atEnd();) {
    cursor.takeWhile([](char c) { return !isDigit(c); });
    if (std::string number(cursor.takeWhile(isDigit)); number.size() > 2 && ids.contains(number)) return number;
  }
  return std::nullopt;
}

Groups byJobId(const std::vector<const Log*>& logs) {
  std::set<std::string> ids;
  std::map<std::string, std::string> idByName;
  std::map<std::string_view, std::set<std::string>> idsByFolder;
  for (const Log* log : logs) {
    if (log->jobId.empty()) continue;
    ids.insert(log->jobId);
    idByName.emplace(runNameOf(*log), log->jobId);
    idsByFolder[folderOf(log->source)].insert(log->jobId);
  }
  Groups groups;
  for (const Log* log : logs) {
    std::string id = log->jobId;
    if (id.empty()) {
      const std::string name = runNameOf(*log);
      const auto& neighbours = idsByFolder[folderOf(log->source)];
      id = idByName.contains(name) ? idByName[name] : jobIdIn(name, ids).value_or(name);
      if (id == name && neighbours.size() == 1 && idByName.size() > 1 && idsByFolder.size() > 1)
        id = *neighbours.begin();
    }
    groups[id].push_back(log);
  }
  return groups;
}

/// Whether the scheduler's records show that the files are the output of one run's pods.
bool areOneRunsPods(const std::vector<const Log*>& outputs, const std::vector<const Log*>& all) {
  const std::vector<RunRecords> runs = groupRecords(all);
  const RunRecords* run = recordsNamedBy(outputs, {}, runs);
  return run != nullptr && std::ranges::none_of(outputs, [&](const Log* log) { return podOf(*log, *run).empty(); });
}

bool sayTheSame(const Segment& a, const Segment& b) {
  const auto essenceOf = [](const Observation& seen) { return std::tie(seen.line, seen.text, seen.time.face); };
  return a.lastLine == b.lastLine && a.lastTime.face == b.lastTime.face && a.progress.lastLoss == b.progress.lastLoss &&
         std::ranges::equal(a.observations, b.observations, {}, essenceOf, essenceOf);
}

/// Whether the same file also stands higher up, as when an archive or a backup lies beside its contents.
bool isCopy(const Log& log, const std::map<std::string_view, const Log*>& bySource) {
  const std::string_view path = log.source;
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const auto found = bySource.find(path.substr(slash + 1));
    if (found == bySource.end()) continue;
    const Log& other = *found->second;
    if (other.owner == log.owner && other.jobId == log.jobId && other.attempt == log.attempt &&
        std::ranges::equal(other.segments, log.segments, sayTheSame))
      return true;
  }
  return false;
}

}  // namespace

std::vector<RunLogs> sortIntoRuns(const std::vector<Log>& logs) {
  const auto looked = std::ranges::find_if(logs, [](const Log& log) { return log.look && !log.look->runId.empty(); });
  if (looked != logs.end()) {
    RunLogs only{looked->look->runId};
    for (const Log& log : logs) only.logs.push_back(&log);
    return {only};
  }
  std::map<std::string_view, const Log*> bySource;
  for (const Log& log : logs) bySource.emplace(log.source, &log);
  std::vector<const Log*> all;
  std::vector<const Log*> ofJobs;
  std::vector<const Log*> ofNodes;
  std::set<std::string> jobIds;
  for (const Log& log : logs) {
    // Records, and evidence on nodes, belong to whichever runs they bear on.
    const bool isNodes =
        log.isDocument || (!log.showsRun() && (log.jobId.empty() || !log.workloads.empty() || !log.ofNode.empty()));
    if (!isNodes && isCopy(log, bySource)) continue;
    all.push_back(&log);
    (isNodes ? ofNodes : ofJobs).push_back(&log);
    if (!log.jobId.empty() && !isNodes) jobIds.insert(log.jobId);
  }
  Groups groups = ofJobs.size() > 1 && !areOneRunsPods(ofJobs, all) ? byJobId(ofJobs) : Groups();
  std::erase_if(groups, [&](const auto& group) {
    return !jobIds.contains(group.first) &&
           std::ranges::none_of(group.second, [](const Log* log) { return log->showsRun(); });
  });
  // Beside one job's output, another file is more likely its program's own log than another run.
  if (jobIds.size() < 2 && (groups.size() < 2 + 2 * jobIds.size() || divideTheRanks(groups) || !formASeries(groups))) {
    return {{jobIds.empty() ? "" : *jobIds.begin(), all}};
  }
  // Where each run has a folder with the same files in it, the folder is its name.
  const bool namedByFolder = std::ranges::all_of(groups, [&](const auto& group) {
    return contains(group.first, "/") && baseName(group.first) == baseName(groups.begin()->first);
  });
  std::vector<RunLogs> runs;
  for (auto& [id, members] : groups) {
    const std::string name =
        id.empty() ? members.front()->source : id.substr(0, namedByFolder ? id.rfind('/') : id.size());
    members.insert(members.end(), ofNodes.begin(), ofNodes.end());
    runs.push_back({name, std::move(members)});
  }
  return runs;
}

}  // namespace inquest
