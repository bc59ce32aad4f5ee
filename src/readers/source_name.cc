#include "readers/source_name.h"

#include <re2/re2.h>

#include "base/text.h"
#include "readers/line_prefix.h"

namespace inquest {
namespace {

void readRank(const std::string& path, Log& log) {
  static const RE2 torchrun(R"((?:^|/)attempt_(\d{1,6})/(\d{1,6})/[^/]+$)");
  static const RE2 rank(R"((?i)(?:^|[^a-z])(local[-_]?)?rank[-_.]?(\d{1,7})(?:/[^/]*|[^/\d][^/]*)?$)");
  static const RE2 paddle(R"((?:^|/)workerlog[._](\d{1,6}))");
  int attempt = 0;
  int number = 0;
  std::string local;
  if (RE2::PartialMatch(path, torchrun, &attempt, &number)) {
    log.attempt = attempt;
    log.owner.localRank = number;
  } else if (!contains(lowerCased(path), "lora") && RE2::PartialMatch(path, rank, &local, &number)) {
    (local.empty() ? log.owner.rank : log.owner.localRank) = number;
  } else if (RE2::PartialMatch(path, paddle, &number)) {
    log.owner.localRank = number;
  }
}

void readNode(const std::string& path, Log& log) {
  static const RE2 kernelLog(
      R"((?:^|/)(?:dmesg|kern|kernel|journal|journalctl|syslog|messages|nvidia-smi|nvidia-smi-q|smi|nvidia-bug-report|dcgmi|ibstat|lspci)[-_.]([a-zA-Z][a-zA-Z0-9-]*\d[a-zA-Z0-9-]*)[^/]*$)");
  static const RE2 hostFirst(
      R"((?:^|/)([a-zA-Z][a-zA-Z0-9-]*\d[a-z]?)[-_./](?:dmesg|kern|journal|syslog|messages|var/log/|nvidia-|smi|dcgm|ibstat|lspci|amd-smi|rocm-smi))");
  static const RE2 commonName(
      R"((?:^|[/_.])((?:node|gpu|host|dgx|nid|compute|cn)-?[a-z]?\d[\d-]*\d|(?:node|host)-?\d)(?:[/_.][^/]*)?$)");
  std::string host;
  for (const RE2* layout : {&kernelLog, &hostFirst, &commonName}) {
    if (RE2::PartialMatch(path, *layout, &host) && looksLikeHost(host)) {
      log.owner.node = host;
      return;
    }
  }
}

void readJob(const std::string& path, Log& log) {
  static const RE2 slurm(R"((?:^|/)slurm[-_](\d+(?:_\d+)?)[._](?:out|err)[^/]*$)");
  static const RE2 folder(R"((?:^|/)slurm-(\d+(?:_\d+)?)/)");
  static const RE2 pbs(R"([._][oe](\d{3,}(?:[.-]\d+)?)(?:\.(?:gz|zst|xz|bz2))?$)");
  static const RE2 submitit(R"((?:^|/)(\d+(?:_\d+)?)_(\d{1,6})_log[._](?:out|err))");
  int task = 0;
  if (RE2::PartialMatch(path, submitit, &log.jobId, &task)) {
    log.scheduler = Scheduler::kSlurm;
    log.owner.task = task;
  } else if (RE2::PartialMatch(path, slurm, &log.jobId) || RE2::PartialMatch(path, folder, &log.jobId)) {
    log.scheduler = Scheduler::kSlurm;
  } else {
    RE2::PartialMatch(path, pbs, &log.jobId);
  }
}

/// The folders that inquest's own collection from Kubernetes has, also in a bundle that was unpacked.
bool readCollectedName(const std::string& path, Log& log) {
  static const RE2 ofPod(R"((?:^|/)pods/[^/]+/[^/.]+(\.previous)?\.log$)");
  static const RE2 ofNode(R"((?:^|/)nodes/([^/]+)/(daemons|failing-daemons|probe|loki|agent)/[^/]+$)");
  std::string part;
  if (contains(path, "pods/") && RE2::PartialMatch(path, ofPod, &part))
    log.writer = part.empty() ? Writer::kContainer : Writer::kPreviousContainer;
  if (!contains(path, "nodes/") || !RE2::PartialMatch(path, ofNode, &log.owner.node, &part)) return false;
  if (part != "agent") log.writer = part == "daemons" ? Writer::kWellDaemon : Writer::kNodeTool;
  return true;
}

/// Those of a recorded run.
bool readRecordedName(const std::string& path, Log& log) {
  static const RE2 ofPart(
      R"((?:^|/)parts/([^/]+)/(?:\d+\.)?(?:attempt-\d+\.)?(?:wrapper|client|(rank|task)-(\d{1,9}))/([^/]+)$)");
  std::string kind;
  std::string number;
  std::string file;
  if (!RE2::PartialMatch(path, ofPart, &log.owner.node, &kind, &number, &file)) return false;
  if (!kind.empty() && file == "output.log")
    (kind == "rank" ? log.owner.rank : log.owner.task) = static_cast<int>(parseInteger(number).value_or(0));
  return true;
}

}  // namespace

Log logNamed(std::string source) {
  Log log;
  log.source = std::move(source);
  if (contains(log.source, "parts/") && readRecordedName(log.source, log)) return log;
  if ((containsAny(log.source, {"pods/", "nodes/"}) && readCollectedName(log.source, log)) ||
      std::ranges::none_of(log.source, isDigit))
    return log;
  readRank(log.source, log);
  readNode(log.source, log);
  readJob(log.source, log);
  return log;
}

}  // namespace inquest
