#include "agent/agent.h"

#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "agent/cluster_member.h"
#include "agent/courier.h"
#include "agent/job_sampler.h"
#include "agent/kernel_follower.h"
#include "agent/readiness.h"
#include "base/text.h"
#include "health/job_share.h"
#include "health/node_checker.h"
#include "investigate/site_rules.h"
#include "os/http/http_server.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "readers/snapshot/snapshot.h"
#include "report/history_report.h"
#include "report/metric_family.h"
#include "store/history.h"
#include "store/job_records.h"
#include "store/state_json.h"

namespace inquest {
namespace {

using SteadyClock = std::chrono::steady_clock;

/// From the GPU's processes, and from the prolog's records.
std::vector<std::string> jobsOn(const Json& gpu, const std::vector<Json>& records, const std::string& boot) {
  std::set<std::string> jobs;
  for (const Json& job : itemsAt(gpu, "held_by")) jobs.insert(textAt(job, ""));
  for (const Json& record : records) {
    const auto isIt = [&](const Json& held) { return textAt(held, "pci") == textAt(gpu, "pci"); };
    if (textAt(record, "boot") == boot && std::ranges::any_of(itemsAt(record, "gpus"), isIt))
      jobs.insert(textAt(record, "id"));
  }
  return {jobs.begin(), jobs.end()};
}

NodeState stateOfLook(const NodeHealth& health, const Json& snapshot, const std::vector<Json>& records) {
  NodeState state{health.time, textAt(snapshot, "boot")};
  for (const Json* gpu : gpusInSnapshot(snapshot))
    state.devices.push_back({deviceOfSnapshot(*gpu), Grade::kPass, jobsOn(*gpu, records, state.boot)});
  for (const CheckResult& result : health.results) {
    if (result.grade == Grade::kPass) continue;
    state.concerns.push_back(
        {result.check, result.grade, result.summary, result.device.pci.empty() ? result.subject : result.device.pci});
    for (DeviceState& gpu : state.devices) {
      if (gpu.device.pci == result.device.pci) gpu.grade = std::max(gpu.grade, result.grade);
    }
  }
  return state;
}

void addHolders(NodeState& state, const std::multimap<std::string, std::string>& holders) {
  for (DeviceState& gpu : state.devices) {
    for (auto [holder, last] = holders.equal_range(gpu.device.uuid); holder != last && !gpu.device.uuid.empty();
         ++holder)
      gpu.jobs.push_back(holder->second);
  }
}

JsonObject reportOfLook(const NodeFiles& look, const NodeHealth& health, const NodeState& state, const Json& node) {
  return {{"state", stateAsJson(state)},
          {"time", formatRfc3339(look.time)},
          {"node_uid", valueAt(node, "metadata.uid")},
          {"provider_id", valueAt(node, "spec.providerID")},
          {"has_fault", health.hasFault()},
          {"kernel_faults", kernelFaultsOf(health)},
          {"look", nodeFilesAsJson(look)}};
}

class Agent {
 public:
  Agent(const Settings& settings, std::vector<RuleFile> rules, std::unique_ptr<ClusterMember> member)
      : settings_(settings),
        member_(std::move(member)),
        tree_(settings.root),
        store_(settings, settings.node),
        history_(store_, settings.agent),
        checker_(settings, std::move(rules)) {
    if (settings.check.isOff("kernel_log")) return;
    if (auto log = KernelLog::open(tree_, checker_.scanner())) {
      kernel_.emplace(tree_, std::move(*log), checker_.scanner().rules(),
                      history_.readBoot(tree_.bootId(), KernelFollower::kMostEpisodes));
    } else {
      say("the kernel log is not followed: " + log.error().message);
    }
  }

  std::string metrics() const {
    const std::scoped_lock lock(mutex_);
    return pollMetrics_ + countsAsMetrics(counts_);
  }

  void runUntil(const Descriptor& stop) {
    do {
      const bool hasMore = follow();
      // The first poll waits for the log's past, unless that has no end.
      if (SteadyClock::now() >= nextPoll_ + std::chrono::seconds(hasMore ? 5 : 0)) pollNode();
      save(/*isLast=*/false);
      if (!hasMore) waitForWork(stop);
    } while (!waitForStop(stop, {}));
    follow();
    save(/*isLast=*/true);
  }

 private:
  void waitForWork(const Descriptor& stop) const {
    using std::chrono::milliseconds;
    auto patience = std::clamp(std::chrono::ceil<milliseconds>(nextPoll_ - SteadyClock::now()), milliseconds(0),
                               milliseconds(30'000));
    const bool follows = kernel_ && kernel_->fault().empty();
    if (member_ || (kernel_ && (kernel_->hasNews() || kernel_->descriptor() < 0)))
      patience = std::min(patience, milliseconds(500));
    // The first pause gathers a trickle of lines into batches.
    if (!waitForStop(stop, std::min(patience, milliseconds(20))))
      waitForStop(stop, patience, follows ? kernel_->descriptor() : -1);
  }

  void lookSoon(std::chrono::seconds within) {
    nextPoll_ = std::min(nextPoll_, SteadyClock::now() + within);
    owesLook_ = true;
  }

  bool follow() {
    if (member_ && member_->takeAlarm()) lookSoon(std::chrono::seconds(0));
    if (!kernel_) return false;
    const std::scoped_lock lock(mutex_);
    const bool gotAny = kernel_->read(counts_);
    // The device's state should be on record before anyone reboots it.
    if (kernel_->takeAlarm()) lookSoon(std::chrono::seconds(2));
    return gotAny;
  }

  void pollNode() {
    CheckRequest request;
    if (kernel_ && kernel_->fault().empty()) request.kernelLines = kernelLinesOf(kernel_->episodes(), settings_.node);
    const NodeFiles look = checker_.collect(request);
    NodeHealth health = checker_.grade(look);
    const Json node = member_ ? member_->node() : Json();
    const std::string excuse = member_ ? excuseIfNotReady(health, node, tree_, settings_.agent) : "";
    if (member_) member_->setCondition(conditionFor(health, excuse));
    const Json snapshot = snapshotIn(look);
    NodeState state = stateOfLook(health, snapshot, JobRecords(store_).running());
    if (member_) addHolders(state, member_->holders());
    const bool isGradedAnew =
        !std::ranges::equal(state.devices, state_.devices, {}, &DeviceState::grade, &DeviceState::grade);
    owesLook_ = owesLook_ || isGradedAnew || state.concerns != state_.concerns;
    if (owesLook_ && excuse.empty() && !settings_.server.url.empty())
      owesLook_ = !Outbox(store_).addReport(reportOfLook(look, health, state, node));
    {
      const std::scoped_lock lock(mutex_);
      pollMetrics_ = pollAsMetrics(health, state, snapshot);
    }
    // An hourly record shows that the agent was running, and outlives the rotation of older ones.
    if (state.devices != state_.devices || state.concerns != state_.concerns ||
        std::chrono::abs(state.time - state_.time) > std::chrono::hours(1)) {
      constexpr size_t kMostUnsaved = 100;
      if (unsavedStates_.size() == kMostUnsaved) unsavedStates_.erase(unsavedStates_.begin());
      unsavedStates_.push_back(state_ = std::move(state));
    }
    nextPoll_ = SteadyClock::now() + settings_.agent.interval;
  }

  void save(bool isLast) {
    const Instant now = currentTime();
    const bool isDue = !unsavedStates_.empty() || (kernel_ && kernel_->isDue(now));
    if (!isLast && (!isDue || SteadyClock::now() < nextTry_)) return;
    History news = kernel_ ? kernel_->news() : History();
    news.states = unsavedStates_;
    const auto saved = history_.append(news);
    if (saved) {
      unsavedStates_.clear();
      if (kernel_) kernel_->markSaved(now);
    } else {
      if (!isFailing_) say("the history is kept in memory for now: " + saved.error().message);
      nextTry_ = SteadyClock::now() + std::chrono::seconds(2);
      const std::scoped_lock lock(mutex_);
      ++counts_.writeErrors;
    }
    isFailing_ = !saved;
  }

  const Settings& settings_;
  /// Null outside Kubernetes.
  std::unique_ptr<ClusterMember> member_;
  SystemTree tree_;
  NodeStore store_;
  HistoryFile history_;
  NodeChecker checker_;
  std::optional<KernelFollower> kernel_;
  NodeState state_;
  std::vector<NodeState> unsavedStates_;
  SteadyClock::time_point nextPoll_ = SteadyClock::now();
  SteadyClock::time_point nextTry_;
  bool isFailing_ = false;
  /// The server should have the next look, even if the state is the same.
  bool owesLook_ = false;

  /// For what the server's thread reads.
  mutable std::mutex mutex_;
  AgentCounts counts_;
  std::string pollMetrics_;
};

}  // namespace

Result<void> runAgent(const Settings& settings) {
  const NodeStore store(settings, settings.node);
  const auto lock = store.prepare().and_then([&] { return lockFile(store.pathOf("agent.lock"), {}); });
  if (!lock) return tl::unexpected(lock.error());
  auto rules = loadSiteRules(settings.rules);
  if (!rules) return tl::unexpected(rules.error());

  const auto stop = catchStopSignals();
  if (!stop) return tl::unexpected(stop.error());
  auto member = settings.agent.kubernetes ? ClusterMember::join(settings, store) : nullptr;
  if (!member) return tl::unexpected(member.error());

  JobSampler::PodLister pods;
  if (*member) pods = [own = member->get()] { return own->allocations(); };
  Agent agent(settings, std::move(*rules), std::move(*member));
  const auto answer = [&](const HttpCall& call) {
    if (call.method != "GET") return HttpReply{.status = 405};
    return call.path == "/metrics" ? HttpReply{std::string(kMetricsType), agent.metrics()} : HttpReply{.status = 404};
  };
  const auto server = settings.agent.listen == "off" ? std::unique_ptr<HttpServer>()
                                                     : HttpServer::start({settings.agent.listen}, answer);
  if (!server) return tl::unexpected(server.error());
  say(fmt::format("watching {}{}", settings.node,
                  *server ? fmt::format("; metrics at {}/metrics", (*server)->url()) : ""));
  const std::jthread courier = settings.server.url.empty() ? std::jthread() : startCourier(settings, Outbox(store));
  const auto sampler = settings.record.resources ? std::make_unique<JobSampler>(settings, std::move(pods)) : nullptr;
  agent.runUntil(*stop);
  return {};
}

}  // namespace inquest
