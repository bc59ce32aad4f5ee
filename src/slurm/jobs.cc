#include "slurm/jobs.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/cursor.h"
#include "os/machine.h"
#include "readers/slurm/host_list.h"

namespace inquest {
namespace {

// Users' text comes last, and only the last can hold a line feed.
constexpr std::string_view kAccountingFields =
    "JobID,JobIDRaw,User,UID,Cluster,State,ExitCode,Submit,Start,End,NodeList,AllocTRES,Account,WorkDir,JobName";
enum AccountingColumn : uint8_t {
  kId,
  kRawId,
  kUser,
  kUid,
  kCluster,
  kState,
  kExit,
  kSubmit,
  kStart,
  kEnd,
  kNodes,
  kResources,
  kAccount,
  kWorkDir,
  kName,
  kSubmitLine
};
constexpr char kUnitSeparator = '\x1f';

using JobsById = std::map<std::pair<int64_t, std::string>, JobAttempts>;

std::vector<std::string> hostsIn(std::string_view list) {
  return isOneOf(list, {"", "None assigned", "(null)"}) ? std::vector<std::string>()
                                                        : expandHostList(list).value_or(std::vector<std::string>());
}

/// "cpu=8,gres/gpu:h100=2,gres/gpu=2". A site may account for only the types, or for none.
std::optional<int64_t> gpusAmong(std::string_view resources) {
  std::optional<int64_t> ofTypes;
  for (const std::string_view resource : split(resources, ',')) {
    const int64_t count =
        std::clamp<int64_t>(parseInteger(resource.substr(resource.find('=') + 1)).value_or(0), 0, INT32_MAX);
    if (resource.starts_with("gres/gpu=")) return count;
    if (resource.starts_with("gres/gpu:")) ofTypes = ofTypes.value_or(0) + count;
  }
  return ofTypes;
}

JobAttempts& jobWithId(JobsById& jobs, std::string_view id) {
  // Tasks sort by their numbers.
  const std::string_view task = id.substr(std::min(id.find('_'), id.size()));
  return jobs[{parseInteger(Cursor(id).takeWhile(isDigit)).value_or(0), fmt::format("{:>24}", task)}];
}

void noteLostNodes(JobAttempt& attempt, const std::vector<std::string>& remaining) {
  attempt.lostNodes = attempt.nodes;
  for (const std::string& node : remaining) std::erase(attempt.lostNodes, node);
}

void addAccountingRow(JobAttempts& job, const std::vector<std::string_view>& cells) {
  const auto time = [&](AccountingColumn column) {
    const auto instant = slurmInstant(cells[column]);
    return instant ? formatRfc3339(*instant) : "Unknown";
  };
  const std::string_view state = cells[kState].substr(0, cells[kState].find(' '));
  if (contains(cells[kId], ".")) {
    if (job.empty()) return;
    if (!cells[kId].ends_with(".extern"))
      job.back().hasFailedStep = isOneOf(state, {"FAILED", "OUT_OF_MEMORY"}) || cells[kExit] != "0:0";
  } else {
    const bool goesOn = !job.empty() && job.back().state == "RESIZING";
    // Numbers come round again: a row submitted long after the last one ended is another job's.
    if (!job.empty() && slurmInstant(cells[kSubmit]) > job.back().end.value_or(currentTime()) + std::chrono::days(1))
      job.clear();
    JobAttempt& attempt = goesOn ? job.back() : job.emplace_back();
    attempt.state = state;
    attempt.exitCode = cells[kExit];
    attempt.end = slurmInstant(cells[kEnd]);
    const std::vector<std::string> nodes = hostsIn(cells[kNodes]);
    if (goesOn) {
      noteLostNodes(attempt, nodes);
    } else {
      attempt = {std::string(cells[kId]),
                 std::string(cells[kRawId]),
                 static_cast<int>(job.size()) - 1,
                 std::string(cells[kName]),
                 std::string(cells[kUser]),
                 static_cast<uid_t>(parseInteger(cells[kUid]).value_or(0)),
                 std::string(cells[kCluster]),
                 attempt.state,
                 attempt.exitCode,
                 slurmInstant(cells[kSubmit]),
                 slurmInstant(cells[kStart]),
                 attempt.end,
                 nodes};
      attempt.workDir = cells[kWorkDir];
      attempt.account = cells[kAccount];
      attempt.gpus = gpusAmong(cells[kResources]);
      attempt.submitLine = cells.size() > kSubmitLine ? cells[kSubmitLine] : "";
      attempt.accounting = "JobID|User|Cluster|State|ExitCode|Start|End|NodeList\n";
    }
    attempt.isSettled = attempt.end && state != "RESIZING";
  }
  job.back().accounting += fmt::format("{}|{}|{}|{}|{}|{}|{}|{}\n", cells[kId], cells[kUser], cells[kCluster],
                                       cells[kState], cells[kExit], time(kStart), time(kEnd), cells[kNodes]);
}

Result<JobsById> askAccounting(const SlurmClient& slurm, const Command& filter) {
  const auto ask = [&](std::string_view more) {
    Command command = {"sacct",
                       "--duplicates",
                       "--parsable2",
                       "--noheader",
                       fmt::format("--delimiter={}", kUnitSeparator),
                       fmt::format("--format={}{}", kAccountingFields, more)};
    command.insert(command.end(), filter.begin(), filter.end());
    return slurm.run(command);
  };
  auto text = ask(",SubmitLine");
  // That field came with Slurm 21.08.
  if (!text && contains(text.error().message, "SubmitLine")) text = ask("");
  if (!text) return tl::unexpected(text.error());
  JobsById jobs;
  for (const std::string_view line : split(*text, '\n')) {
    const auto cells = split(line, kUnitSeparator);
    if (cells.size() > kName && !cells[kId].empty() && isDigit(cells[kId].front()))
      addAccountingRow(jobWithId(jobs, cells[kId].substr(0, cells[kId].find('.'))), cells);
  }
  return jobs;
}

JobAttempt attemptOfRecord(std::string_view record) {
  const auto value = [&](std::string_view key) { return scontrolValue(record, key); };
  JobAttempt attempt{value("JobId"), value("JobId")};
  if (!value("ArrayJobId").empty()) {
    const std::string task = value("ArrayTaskId");
    attempt.id = value("ArrayJobId") + (parseInteger(task) ? "_" + task : "_[" + task + "]");
  }
  attempt.restarts = static_cast<int>(std::clamp<int64_t>(parseInteger(value("Restarts")).value_or(0), 0, UINT16_MAX));
  const std::string_view first = record.substr(0, record.find('\n'));
  attempt.name = contains(first, "JobName=") ? first.substr(first.find("JobName=") + 8) : "";
  const std::string user = value("UserId");
  attempt.user = user.substr(0, user.find('('));
  attempt.uid = static_cast<uid_t>(
      parseInteger(Cursor(std::string_view(user).substr(user.find('(') + 1)).takeWhile(isDigit)).value_or(0));
  // A job that was requeued with --requeue=expedite waits under that name.
  attempt.state = value("JobState") == "EXPEDITING" ? "PENDING" : value("JobState");
  attempt.exitCode = value("ExitCode");
  attempt.submit = slurmInstant(value("SubmitTime"));
  // The times of a job that waits, and the end of one that runs, are only plans.
  if (attempt.state != "PENDING") attempt.start = slurmInstant(value("StartTime"));
  if (!isOneOf(attempt.state, {"PENDING", "RUNNING", "SUSPENDED", "CONFIGURING"}))
    attempt.end = slurmInstant(value("EndTime"));
  attempt.nodes = hostsIn(value("NodeList"));
  attempt.workDir = scontrolValue(record, "WorkDir", /*isWholeLine=*/true);
  attempt.record = std::string(trim(record)) + "\n";
  return attempt;
}

std::vector<JobAttempt> recordsIn(std::string_view text) {
  std::vector<JobAttempt> records;
  while (text.starts_with("JobId=")) {
    const size_t end = std::min(text.find("\n\nJobId="), text.size());
    records.push_back(attemptOfRecord(text.substr(0, end)));
    text = trim(text.substr(end));
  }
  return records;
}

/// The controller is ahead of the accounting by some seconds.
void mergeRecord(JobAttempts& job, JobAttempt current) {
  if (job.empty() || (current.restarts > job.back().restarts && current.submit != job.back().submit)) {
    if (!job.empty()) {
      current.submitLine = job.back().submitLine;
      current.cluster = job.back().cluster;
    }
    job.push_back(std::move(current));
    return;
  }
  JobAttempt& last = job.back();
  if (last.state == "RESIZING" && !current.nodes.empty()) noteLostNodes(last, current.nodes);
  if (!last.isSettled && current.state != "COMPLETING") {
    // Its row would make the wait the verdict on a job that has since run.
    if (last.state == "PENDING" && current.state != "PENDING") last.accounting.clear();
    last.state = current.state;
    last.exitCode = current.exitCode;
    last.start = current.start;
    last.end = current.end;
    if (last.nodes.empty()) last.nodes = current.nodes;
  }
  // Of a short job the accounting may learn the end first, and the rest some seconds later.
  last.id = current.id;
  last.name = current.name;
  last.user = current.user;
  last.uid = current.uid;
  last.workDir = current.workDir;
  last.restarts = current.restarts;
  last.record = std::move(current.record);
}

void mergeRecords(JobsById& jobs, std::string_view text) {
  for (JobAttempt& record : recordsIn(text)) {
    // The accounting may still have a task under the array's number, or among a range of waiting ones.
    if (contains(record.id, "_")) {
      std::erase_if(jobs, [&](const auto& entry) {
        const JobAttempts& job = entry.second;
        return !job.empty() && job.back().rawId == record.rawId && job.back().id != record.id;
      });
    }
    JobAttempts& job = jobWithId(jobs, record.id);
    mergeRecord(job, std::move(record));
  }
}

std::vector<JobAttempts> valuesOf(JobsById jobs) {
  std::vector<JobAttempts> all;
  for (auto& [id, job] : jobs) {
    if (!job.empty()) all.push_back(std::move(job));
  }
  return all;
}

}  // namespace

bool JobAttempt::isLive() const {
  return startsWithAny(
      state, {"PENDING", "RUNNING", "SUSPENDED", "CONFIGURING", "COMPLETING", "REQUEUE", "RESIZING", "EXPEDITING"});
}

bool JobAttempt::failed() const {
  return isOneOf(state, {"FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE",
                         "REQUEUED"}) ||
         (state == "COMPLETED" && hasFailedStep);
}

JobAttempt attemptWithRawId(std::string_view records, const std::string& rawId) {
  for (JobAttempt& record : recordsIn(records)) {
    if (record.rawId == rawId) return std::move(record);
  }
  return {};
}

std::vector<JobAttempts> findJobs(const SlurmClient& slurm, const std::string& id, std::vector<std::string>& problems) {
  auto jobs = askAccounting(slurm, {"--jobs=" + id});
  if (!jobs) problems.push_back(jobs.error().message);
  JobsById known = std::move(jobs).value_or(JobsById());
  const auto text = slurm.run({"scontrol", "-a", "show", "job", id});
  if (!text && !contains(text.error().message, "Invalid job id")) problems.push_back(text.error().message);
  mergeRecords(known, text.value_or(""));
  return valuesOf(std::move(known));
}

Result<std::vector<JobAttempts>> listJobs(const SlurmClient& slurm, const std::string& user, Duration since) {
  constexpr size_t kMostUnaccounted = 50;
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(since).count();
  auto jobs = askAccounting(
      slurm, {"--user=" + user, fmt::format("--starttime=now-{}seconds", seconds), "--endtime=now+1minutes"});
  // The accounting lacks the newest jobs and those that are held, and some sites have none.
  const auto queue =
      slurm.run({"squeue", "--all", "--noheader", "--states=all", "--sort=-V", "--format=%A", "--user=" + user});
  if (!jobs && !queue) return tl::unexpected(jobs.error());
  JobsById known = std::move(jobs).value_or(JobsById());
  std::set<std::string> accounted;
  for (const auto& [key, job] : known) {
    if (!job.empty() && job.back().user == user && job.back().name != "allocation") accounted.insert(job.back().rawId);
  }
  const std::string numbers = queue.value_or("");
  size_t asked = 0;
  for (const std::string_view number : split(numbers, '\n')) {
    if (parseInteger(number) && accounted.emplace(number).second && ++asked <= kMostUnaccounted)
      mergeRecords(known, slurm.run({"scontrol", "-a", "show", "job", std::string(number)}).value_or(""));
  }
  std::vector<JobAttempts> all = valuesOf(std::move(known));
  std::ranges::reverse(all);
  std::ranges::stable_sort(all, std::ranges::greater(), [](const JobAttempts& job) { return job.front().submit; });
  return all;
}

Result<std::vector<JobAttempts>> listAllJobs(const SlurmClient& slurm, Duration since, Duration until) {
  const auto ago = [](Duration span) {
    return fmt::format("now-{}seconds", std::chrono::ceil<std::chrono::seconds>(span).count());
  };
  return askAccounting(slurm, {"--allusers", "--starttime=" + ago(since),
                               "--endtime=" + (until > Duration() ? ago(until) : "now+1minutes")})
      .map([](JobsById jobs) { return valuesOf(std::move(jobs)); });
}

void addControllersRecord(const SlurmClient& slurm, JobAttempts& job) {
  // The controller has long forgotten a job that ended yesterday.
  if (!job.back().record.empty() || job.back().end.value_or(Instant::max()) < currentTime() - std::chrono::days(1))
    return;
  const std::string rawId = job.back().rawId;
  if (JobAttempt record = attemptWithRawId(slurm.run({"scontrol", "-a", "show", "job", rawId}).value_or(""), rawId);
      !record.id.empty())
    mergeRecord(job, std::move(record));
}

std::string clusterName(const SlurmClient& slurm) {
  const std::string config = slurm.run({"scontrol", "show", "config"}).value_or("");
  for (const std::string_view line : split(config, '\n')) {
    if (line.starts_with("ClusterName ")) return std::string(trim(line.substr(line.find('=') + 1)));
  }
  return {};
}

std::string nodeReasonsFor(const SlurmClient& slurm, const JobAttempt& attempt) {
  constexpr std::chrono::minutes kAfterwards(30);
  if (!attempt.start || attempt.nodes.empty()) return {};
  const Instant last = attempt.end.value_or(currentTime()) + kAfterwards;
  std::set<std::string> lines;
  const auto add = [&](std::string_view node, std::string_view state, std::string_view reason,
                       std::optional<Instant> time) {
    if (time >= attempt.start && time <= last && std::ranges::find(attempt.nodes, node) != attempt.nodes.end())
      lines.insert(
          fmt::format("NodeName={} State={} Reason={} [slurm@{}]\n", node, state, reason, formatRfc3339(*time)));
  };
  for (const NodeStatus& node : slurm.listNodes().value_or(std::vector<NodeStatus>())) {
    if (node.isOut) add(node.name, node.state, node.reason, node.since);
  }
  // A node that is back has no reason any more, but the accounting keeps it.
  const auto ago = std::chrono::ceil<std::chrono::seconds>(currentTime() - *attempt.start).count();
  const std::string events =
      slurm
          .run({"sacctmgr", "--noheader", "--parsable2", "show", "event", "where", "event=node",
                fmt::format("start=now-{}seconds", ago + 1),
                fmt::format(
                    "nodes={}",
                    fmt::join(std::span(attempt.nodes).first(std::min<size_t>(attempt.nodes.size(), 4096)), ",")),
                "format=NodeName,State,TimeStart,Reason"})
          .value_or("");
  for (const std::string_view line : split(events, '\n')) {
    if (const auto cells = split(line, '|'); cells.size() >= 4)
      add(cells[0], cells[1], cells[3], slurmInstant(cells[2]));
  }
  return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace inquest
