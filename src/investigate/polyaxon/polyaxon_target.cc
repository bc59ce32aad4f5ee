#include <fmt/format.h>

#include "base/text.h"
#include "investigate/kubernetes/triage.h"
#include "investigate/live_targets.h"
#include "investigate/monitoring.h"
#include "investigate/polyaxon/run_evidence.h"
#include "investigate/recording/run_history.h"
#include "kubernetes/kubeconfig.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

constexpr std::string_view kLogStartGap = "The start of the log";

/// Of a live run Polyaxon gives the last few thousand lines, and does not say whether there were more.
bool mayLackItsStart(const BundledFile& log) {
  constexpr ptrdiff_t kSurelyWhole = 1000;
  return std::ranges::count(log.text, '\n') > kSurelyWhole;
}

/// Looks at the attempts of one run, and asks for what they share only once.
class PolyaxonLook {
 public:
  PolyaxonLook(const PolyaxonClient& client, const PolyaxonRun& run, const Investigator& investigator)
      : client_(client),
        run_(run),
        investigator_(investigator),
        settings_(investigator.request().settings),
        archived_(client.archivedLogs(run)),
        resources_(client.resources(run)) {
    if (isClusterConfigured(settings_.kubernetes)) cluster_ = Cluster::open(settings_.kubernetes);
  }

  std::unique_ptr<Inquiry> at(const PolyaxonAttempt& attempt) const {
    auto triaged = triagePods(attempt);
    auto inquiry = triaged ? std::move(*triaged) : std::make_unique<Inquiry>(investigator_, now_);
    inquiry->look["run"] = JsonObject{{"id", run_.name.uuid}, {"namespace", run_.space}};
    PolyaxonLogs logs = readLogs(attempt, *inquiry);
    inquiry->add(polyaxonDocumentOf(run_, attempt, logs.pods));
    inquiry->look["last_output"] = orNull(std::max(logs.lastOutput, instantAt(inquiry->look["last_output"], "")));
    // The cluster's own copy of a log has the same name, and stays.
    for (BundledFile& file : logs.files) inquiry->add(std::move(file));
    const Report report = inquiry->judge();
    if (!triaged) addWithoutPods(report, triaged.error(), *inquiry);
    addUsage(attempt, report, *inquiry);
    return inquiry;
  }

 private:
  Result<std::unique_ptr<Inquiry>> triagePods(const PolyaxonAttempt& attempt) const {
    if (!cluster_) return tl::unexpected(cluster_.error());
    const Cluster& cluster = **cluster_;
    auto objects = findWorkload(cluster, run_.space,
                                {podsResource(), "", fmt::format("{}={}", kPolyaxonUuidLabel, run_.name.uuid)});
    if (!objects && !objects.error().isAbsent()) return failure(objects.error().message);
    // A pod's time of creation is cut to the second, and no attempt is shorter than that.
    const auto isOfAnother = [&](const PodRecord& record) {
      return !attempt.holds(creationOf(record.pod) + std::chrono::seconds(1));
    };
    if (objects) std::erase_if(objects->pods, isOfAnother);
    if (!objects || objects->pods.empty()) return failure(cluster.api.access().name + " has none of them");
    std::vector<Gap> nodeGaps = addNodesAndPast(cluster, *objects);
    return triageWorkload(cluster, investigator_, std::move(*objects), std::move(nodeGaps),
                          {.choice = AttemptChoice::kLatest}, now_);
  }

  PolyaxonLogs readLogs(const PolyaxonAttempt& attempt, Inquiry& inquiry) const {
    const bool hasOnePod = isOneOf(textAt(run_.compiled(), "run.kind"), {"job", "service"});
    PolyaxonLogs logs = archived_ ? logsOfAttempt(*archived_, attempt, hasOnePod) : PolyaxonLogs();
    std::string problem = archived_ ? "it has none of this attempt" : archived_.error().message;
    if (attempt.to == Instant::max() && (!run_.isDone() || logs.files.empty())) {
      const Instant created = instantAt(run_.record, "created_at").value_or(Instant());
      const auto lines = client_.liveLogs(run_, std::max(attempt.from, created));
      if (!lines && archived_) problem = lines.error().message;
      if (PolyaxonLogs live = lines ? logsOfAttempt(*lines, attempt, hasOnePod) : PolyaxonLogs(); !live.files.empty())
        logs = std::move(live);
      const auto isCut = [&](const BundledFile& log) { return !inquiry.has(log.source) && mayLackItsStart(log); };
      if (!run_.isDone() && std::ranges::any_of(logs.files, isCut))
        inquiry.addGaps({{{std::string(kLogStartGap), "Polyaxon gives only the last lines until the run ends", {}}}});
    }
    if (logs.files.empty()) inquiry.addGaps({{{"Polyaxon's logs", problem, {}}}});
    if (logs.replacedPods > 0)
      inquiry.addGaps(
          {{{"The logs of " + counted(logs.replacedPods, "earlier pod"),
             "Polyaxon retried by itself, and only its last try is judged",
             fmt::format("polyaxon ops logs -p {}/{} -uid {}", run_.name.owner, run_.name.project, run_.name.uuid)}}});
    return logs;
  }

  void addWithoutPods(const Report& report, const Error& why, Inquiry& inquiry) const {
    std::string command;
    if (!report.verdict.pod.empty() && !settings_.server.url.empty()) {
      command = fmt::format("inquest diagnose -n {} {}", run_.space, shellQuoted("pod/" + report.verdict.pod));
    } else if (!report.verdict.node.empty()) {
      command = "inquest diagnose " + shellQuoted("node/" + report.verdict.node);
    }
    inquiry.addGaps({{{"The run's pods, with their devices and nodes", why.message,
                       investigator_.request().anonymizes ? "" : command}}});
    Sources monitored = fetchMonitoring(report, settings_, now_);
    inquiry.addGaps(monitored.gaps);
    for (BundledFile& file : monitored.texts) inquiry.add(std::move(file));
  }

  void addUsage(const PolyaxonAttempt& attempt, const Report& report, Inquiry& inquiry) const {
    const std::string node = report.allocation.size() == 1 ? report.allocation.front().node : "";
    const Usage usage = resources_ ? usageOfAttempt(*resources_, attempt, node) : Usage();
    if (!usage.series.empty()) inquiry.add({std::string(kUsageFile), usageAsDocument(usage), "job", false, true});
    if (!resources_) inquiry.addGaps({{{"Polyaxon's resource history", resources_.error().message, {}}}});
    if (usage.series.empty()) addHistory(inquiry, {}, settings_, now_);
  }

  const PolyaxonClient& client_;
  const PolyaxonRun& run_;
  const Investigator& investigator_;
  const Settings& settings_;
  Result<JsonArray> archived_;
  Result<JsonArray> resources_;
  Result<std::unique_ptr<Cluster>> cluster_ = failure("no cluster is configured");
  Instant now_ = currentTime();
};

Result<std::unique_ptr<Inquiry>> lookAtChosenAttempt(const PolyaxonLook& look,
                                                     const std::vector<PolyaxonAttempt>& attempts,
                                                     const Request& request) {
  if (request.attempt) {
    if (*request.attempt < 0 || *request.attempt >= std::ssize(attempts))
      return failure(fmt::format("{} has no attempt {}; its latest is {}", request.targets.front(), *request.attempt,
                                 attempts.back().number));
    return look.at(attempts[static_cast<size_t>(*request.attempt)]);
  }
  if (attempts.size() == 1 || request.choice == AttemptChoice::kLatest) return look.at(attempts.back());
  auto earlier = look.at(attempts[attempts.size() - 2]);
  if (request.choice == AttemptChoice::kBeforeLatest) return earlier;
  auto latest = look.at(attempts.back());
  if (!supersedes(latest->judge(), earlier->judge())) {
    earlier->look["other_attempts"] = asOtherAttempt(latest->report(), "Its resumption");
    return earlier;
  }
  latest->look["other_attempts"] = asOtherAttempt(earlier->report(), "The attempt before");
  return latest;
}

}  // namespace

Result<Investigation> investigatePolyaxonRun(const Request& request) {
  const PolyaxonClient client(request.settings);
  const auto run =
      parsePolyaxonTarget(request.targets.front()).and_then([&](const PolyaxonName& name) { return client.run(name); });
  if (!run) return tl::unexpected(run.error());
  const auto conditions = client.conditions(run->name);
  const auto investigator = Investigator::make(request);
  if (!conditions || !investigator) return tl::unexpected(conditions ? investigator.error() : conditions.error());
  const PolyaxonLook look(client, *run, **investigator);
  return lookAtChosenAttempt(look, attemptsInConditions(*conditions), request).map([&](const auto& inquiry) {
    Investigation found = inquiry->conclude();
    found.hasEnded = run->isDone();
    // A late first step would pass for proof that it resumed.
    if (std::ranges::count(found.gaps, kLogStartGap, &Gap::what) > 0) found.reports.front().run.firstStep.reset();
    return found;
  });
}

}  // namespace inquest
