#include "server/recorded_parts.h"

#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "server/replies.h"
#include "store/recording/local_runs.h"
#include "store/recording/output_files.h"
#include "store/recording/part_files.h"
#include "store/recording/part_writer.h"

namespace inquest {
namespace {

/// The run that the scheduler's own records give this part, if they give it any.
std::optional<RunRecord> scheduledRunOf(Site& site, const Json& start) {
  const std::string scheduler = textAt(start, "scheduler");
  if (scheduler == "kubernetes" && !textAt(start, "pod").empty()) {
    if (const auto pod = site.store.pod(textAt(start, "pod_uid"))) return site.store.run(pod->run);
    if (!textAt(start, "pod_uid").empty() || textAt(start, "namespace").empty()) return std::nullopt;
    const auto runs = site.store.runs(
        {.space = textAt(start, "namespace"), .pod = textAt(start, "pod"), .since = instantAt(start, "time")}, 1);
    return runs.empty() ? std::nullopt : std::optional(runs.front());
  }
  if (scheduler != "slurm" || textAt(start, "job").empty()) return std::nullopt;
  const auto runs = site.store.runs({.name = textAt(start, "job"),
                                     .kind = "job",
                                     .user = textAt(start, "user"),
                                     .scheduler = "slurm",
                                     .since = instantAt(start, "time")},
                                    1);
  return runs.empty() ? std::nullopt : std::optional(runs.front());
}

/// The run that a wrapper's part joins apart from any scheduler: one of its id, or on other disks of the same launch.
std::optional<RunRecord> fellowsRunOf(Site& site, const Json& start, const std::string& sender) {
  const std::string launch = textAt(start, "launch");
  const Instant time = instantAt(start, "time").value_or(Instant());
  for (const StoredPart& part :
       site.store.partsInGroups(launch.empty() ? textAt(start, "run") : launch + "-", !launch.empty())) {
    auto run = site.store.run(part.run);
    const bool isSameLaunch = run && !run->ended && std::chrono::abs(part.start - time) < std::chrono::minutes(30);
    if (run && part.sender == sender && (part.group == textAt(start, "run") || isSameLaunch)) return run;
  }
  return std::nullopt;
}

/// A second named run in one Slurm job, as in a sweep, is a run of its own.
bool isTakenByAnother(Site& site, const RunRecord& run, const Json& start) {
  // It is asked within a transaction, which must not wait for the object store.
  const auto isOfCommand = [](const StoredPart& part) {
    return part.sender.empty() ? loadRecording({}, {&part.folder, 1}, currentTime()).knowsCommand()
                               : !part.sender.starts_with(kAgentsIdentity);
  };
  return run.scheduler == Scheduler::kSlurm && textAt(start, "writer") != "agent" &&
         std::ranges::any_of(site.store.partsOf(run.id), [&](const StoredPart& part) {
           return part.group != textAt(start, "run") && isOfCommand(part);
         });
}

RunRecord newRunOf(Site& site, const Json& start, const std::string& part, bool mayBeJob) {
  const std::string job = mayBeJob ? textAt(start, "job") : "";
  const std::string space = textAt(start, "namespace");
  std::string id = asFileName(textAt(start, "run"));
  if (id.empty() || site.store.run(id)) id += part.substr(part.find('-'));
  Scheduler scheduler = space.empty() ? Scheduler::kNone : Scheduler::kKubernetes;
  if (!textAt(start, "job").empty()) scheduler = Scheduler::kSlurm;
  return {id,
          textAt(start, "cluster"),
          scheduler,
          space,
          job.empty() ? "command" : "job",
          job.empty() ? id : job,
          textAt(start, "user"),
          instantAt(start, "time").value_or(currentTime()),
          {},
          RunState::kRunning};
}

/// Finds or makes the run of a new part. `mayJoin` is asked about a run that the scheduler's records give.
Result<StoredPart> filePart(Site& site, const Json& start, StoredPart part,
                            const std::function<bool(const RunRecord&)>& mayJoin) {
  part.group = textAt(start, "run");
  part.start = instantAt(start, "time").value_or(currentTime());
  const auto scheduled = scheduledRunOf(site, start);
  if (scheduled && !mayJoin(*scheduled)) return failure("this token may not add to that run");
  if (!scheduled && !textAt(start, "pod_uid").empty()) return failure("no such pod is recorded");
  site.store.transact(
      [&] {
        auto run = scheduled ? scheduled : scheduledRunOf(site, start);
        const bool isTaken = run && isTakenByAnother(site, *run, start);
        if (!run || isTaken) run = fellowsRunOf(site, start, part.sender);
        if (!run) site.store.addRun(run.emplace(newRunOf(site, start, part.id, !isTaken)), currentTime());
        part.run = run->id;
        site.store.addPart(part);
        site.store.stir(part.run, currentTime(), /*isTrouble=*/false);
      },
      /*isDurable=*/!part.sender.empty());
  return part;
}

/// A part that is read where it lies goes with the folder of state, when that is moved or restored elsewhere.
void followMove(Site& site, StoredPart part, const std::string& folder) {
  if (!part.sender.empty() || part.folder == folder || modificationTime(part.folder)) return;
  part.folder = folder;
  site.store.transact([&] {
    site.store.removePart(part.id);
    site.store.addPart(part);
  });
}

/// A sender's word on who and where it is counts only as far as its token allows.
Result<void> bindToCaller(const Caller& caller, Json& start) {
  JsonObject& fields = start.as_object();
  if (!caller.node.empty())
    return textAt(start, "writer") == "agent" && textAt(start, "node") == caller.node
               ? Result<void>()
               : failure("this token may send only its own node's samples");
  if (textAt(start, "writer") == "agent" || fields.contains("pod_uid"))
    return failure("only a node's token may send an agent's samples");
  if (caller.seesAll) return {};
  fields["user"] = caller.slurmUser.empty() ? textAt(caller.subject, "user") : caller.slurmUser;
  const std::string space = textAt(start, "namespace");
  if (std::ranges::count(caller.namespaces, space) > 0 || (!space.empty() && space == caller.ownSpace)) return {};
  if (textAt(start, "user").empty()) return failure("this token may record only in its namespaces");
  fields["namespace"] = nullptr;
  return {};
}

Result<StoredPart> receivePart(Site& site, Access& access, const Caller& caller, const std::string& id,
                               std::string_view bytes) {
  Json start = parseJson(bytes.substr(0, bytes.find('\n')));
  if (textAt(start, "schema") != kPartSchema || !instantAt(start, "time") || !contains(bytes, "\n"))
    return failure(
        fmt::format("a part begins with the first line of its {}, in the schema {}", kEventsFile, kPartSchema));
  const auto mayJoin = [&](const RunRecord& run) {
    if (caller.node.empty())
      return (run.scheduler == Scheduler::kKubernetes && run.space == caller.ownSpace) ||
             access.mayRead(caller, run).value_or(false);
    const auto pod = site.store.pod(textAt(start, "pod_uid"));
    if (run.scheduler == Scheduler::kKubernetes) return pod && nodeOfPod(pod->pod) == caller.node;
    // Until the accounting has the job, nothing can gainsay the node.
    return run.root.is_null() || !site.store.runs({.name = run.name, .node = caller.node}, 1).empty();
  };
  return bindToCaller(caller, start).and_then([&] {
    return filePart(site, start, {id, {}, {}, caller.identity}, mayJoin);
  });
}

bool isPastQuota(Site& site, const StoredPart& part, const std::vector<StoredFile>& files, const std::string& file,
                 uint64_t size) {
  constexpr size_t kMostFilesOfPart = 4096;
  constexpr uint64_t kLeastOfPart = 8 * kLargestSegment;
  // A run's end must get through in any case.
  if (file == kEventsFile) return size > 2 * kLargestSegment;
  const bool isOneTooMany = files.size() >= kMostFilesOfPart && std::ranges::count(files, file, &StoredFile::name) == 0;
  return isOneTooMany || sizeOfAll(files) > 2 * site.runQuota() + kLeastOfPart ||
         site.store.run(part.run).value_or(RunRecord()).bytes > 16 * site.runQuota() + kLeastOfPart;
}

/// Removes what a new file makes needless.
void tidyPart(Site& site, const StoredPart& part, const std::string& file) {
  const auto generationOf = [](const std::string& name) {
    return name.starts_with(kSeriesHeadPrefix) ? parseInteger(name.substr(kSeriesHeadPrefix.size())) : std::nullopt;
  };
  std::map<std::string, uint64_t> segments;
  for (const StoredFile& other : site.stores.parts->files(part.id)) {
    if (const auto generation = generationOf(other.name); generation && *generation + 1 < generationOf(file))
      site.stores.parts->removeFile(part.id, other.name);
    if (other.name.starts_with(kOutputPrefix) && other.name.ends_with(".log")) segments[other.name] = other.size;
  }
  if (!file.starts_with(kOutputPrefix)) return;
  const auto values = std::views::values(segments);
  const size_t surplus =
      countSurplusSegments(std::vector(values.begin(), values.end()),
                           site.runQuota() / std::max<size_t>(site.store.partsOf(part.run).size(), 1));
  for (const std::string& name : std::views::keys(segments) | std::views::drop(1) | std::views::take(surplus)) {
    site.stores.parts->removeFile(part.id, name);
    site.stores.parts->removeFile(part.id, name.substr(0, name.rfind('.')) + ".index");
  }
}

}  // namespace

std::string folderOfPart(const Site& site, const StoredPart& part) {
  return part.sender.empty() ? part.folder : site.stores.parts->folderOf(part.id);
}

Recording recordingOf(Site& site, const RunRecord& run) {
  std::vector<std::string> folders;
  std::set<std::string> sent;
  std::set<std::string> moved;
  for (const StoredPart& part : site.store.partsOf(run.id)) {
    const std::string& folder = folders.emplace_back(folderOfPart(site, part));
    if (!part.sender.empty() && part.sender != kOperator) sent.insert(folder);
    if (part.hasMovedSeries) moved.insert(folder);
  }
  constexpr std::chrono::minutes kClockSlack(5);
  Recording recording = loadRecording(run.id, folders, currentTime());
  for (Part& part : recording.parts) {
    part.hasMovedSeries = moved.contains(part.folder);
    if (!sent.contains(part.folder) || part.writer == PartWriterKind::kAgent) continue;
    part.isVouched = false;
    part.events.front().as_object()["user"] = run.user;
    part.events.front().as_object()["namespace"] = run.space;
    if (run.root.is_null()) continue;
    const Instant latest = std::max(run.ended.value_or(currentTime()), run.created) + kClockSlack;
    part.start = std::clamp(part.start, run.created - kClockSlack, latest);
    part.until = std::clamp(part.until, part.start, latest);
  }
  return recording;
}

HttpReply appendToPart(Site& site, Access& access, const Caller& caller, const std::string& id, const std::string& file,
                       uint64_t offset, std::string_view bytes) {
  static std::array<std::mutex, 256> turns;
  if (!id.starts_with("part-") || id != asFileName(id) || !isPartFile(file))
    return refusal(400, "that is no part's name, or no file of a part");
  const std::scoped_lock turn(turns.at(std::hash<std::string>()(id) % turns.size()));
  auto part = site.store.part(id);
  if (!part && (file != kEventsFile || offset > 0)) return refusal(404, "there is no such part; send its events first");
  if (!part) {
    auto received = receivePart(site, access, caller, id, bytes);
    if (!received) return refusal(contains(received.error().message, "token") ? 403 : 400, received.error().message);
    part = std::move(*received);
  }
  // One that is read where it lies needs no copy.
  const bool isOwn = part->sender.empty();
  if (!isOwn && part->sender != caller.identity) return refusal(403, "another token sent that part");
  const std::vector<StoredFile> files = isOwn ? FolderBlobs(part->folder).list({}) : site.stores.parts->files(id);
  const auto known = std::ranges::find(files, file, &StoredFile::name);
  uint64_t size = known == files.end() ? 0 : known->size;
  if (!isOwn && offset <= size && offset + bytes.size() > size) {
    if (isPastQuota(site, *part, files, file, size + bytes.size()))
      return refusal(413, "the part is past its limit, which serve.run_megabytes sets");
    size = site.stores.parts->append(id, {file, size, currentTime()}, bytes.substr(size - offset));
    if (known == files.end()) site.attempt("tidying of parts", [&] { tidyPart(site, *part, file); });
    if (file == kEventsFile && containsAny(bytes, {R"("kind": "end")", R"("kind": "stall")", R"("kind": "xid")"}))
      site.store.stir(part->run, currentTime() + Site::kLull, /*isTrouble=*/false);
  }
  return jsonReply(JsonObject{{"schema", "inquest.part_receipt/v1"}, {"run", part->run}, {"size", size}});
}

void LocalRunFinder::look(Site& site) {
  const LocalRuns runs(site.settings.stateDir);
  std::map<std::string, std::optional<Instant>> seen;
  for (const std::string& id : runs.ids() | std::views::reverse) {
    // Taken before the parts are listed, so that a later one is not missed.
    const auto changed = seen[id] = modificationTime(runs.folderOf(id));
    if (seen_.contains(id) && seen_[id] == changed) continue;
    for (const std::string& folder : runs.partsOf(id)) {
      if (const auto known = site.store.part(std::string(baseName(folder)))) {
        followMove(site, *known, folder);
        continue;
      }
      const Recording one = loadRecording(id, {&folder, 1}, currentTime());
      if (one.parts.empty() || !filePart(site, one.parts.front().facts(), {std::string(baseName(folder)), {}, folder},
                                         [](const RunRecord&) { return true; }))
        seen.erase(id);
    }
  }
  // Those that `inquest run` has pruned.
  for (const StoredPart& part : hasLooked_&& seen == seen_ ? std::vector<StoredPart>() : site.store.ownParts()) {
    if (modificationTime(part.folder) || errno != ENOENT) continue;
    site.store.removePart(part.id);
    if (const auto run = site.store.run(part.run); run && run->root.is_null() && site.store.partsOf(run->id).empty())
      site.removeRun(run->id);
  }
  seen_ = std::move(seen);
  hasLooked_ = true;
}

}  // namespace inquest
