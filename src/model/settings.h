#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/rule.h"

// docs/settings.md gives the meaning of every name here.

namespace inquest {

/// A program and its arguments.
using Command = std::vector<std::string>;

enum class Regrade : uint8_t { kOff, kWarning, kFault };
constexpr auto namesOf(Regrade /*tag*/) { return std::to_array<std::string_view>({"off", "warning", "fault"}); }

enum class Mode : uint8_t { kObserve, kAct };
constexpr auto namesOf(Mode /*tag*/) { return std::to_array<std::string_view>({"observe", "act"}); }

enum class DeepPolicy : uint8_t { kNever, kFailed, kAlways };
constexpr auto namesOf(DeepPolicy /*tag*/) { return std::to_array<std::string_view>({"never", "failed", "always"}); }

struct SiteCheck {
  std::string name;
  /// One of these two.
  Command command;
  std::string file;
  Duration timeout = std::chrono::seconds(10);
  Duration maxAge = std::chrono::hours(24);
  Remedy remedy = Remedy::kRepair;
  bool transient = false;
};

struct CheckSettings {
  Duration timeout = std::chrono::seconds(10);
  std::optional<int> gpus;
  std::optional<int> tpus;
  std::optional<int> nvlinks;
  /// Each as "mlx5_0:1".
  std::vector<std::string> infinibandPorts;
  std::optional<int> infinibandRate;
  std::vector<std::string> disks = {"/", "/tmp"};
  int diskFullPercent = 95;
  std::vector<std::string> mounts;
  std::map<std::string, Regrade, std::less<>> grades;
  std::vector<SiteCheck> site;
  int deepLevel = 1;
  Duration deepTimeout = std::chrono::minutes(20);
  Command amdDeepCommand;
  std::string nvmlLibrary = "libnvidia-ml.so.1";

  bool isOff(std::string_view check) const {
    const auto found = grades.find(check);
    return found != grades.end() && found->second == Regrade::kOff;
  }
};

struct HookSettings {
  Mode mode = Mode::kObserve;
  std::map<Cause, Mode> causes;
  bool reboot = false;
  DeepPolicy deepCheck = DeepPolicy::kNever;
  bool failEpilog = false;
  bool adminComment = false;
  bool nhc = false;
  Duration keep = std::chrono::days(14);

  bool actsOn(Cause cause) const { return (causes.contains(cause) ? causes.at(cause) : mode) == Mode::kAct; }
};

struct Limits {
  int heldPercent = 10;
  int actionsPerHour = 20;
  int retriesPerRun = 3;
  /// Of one namespace, or one user of Slurm.
  int retriesPerHour = 20;
};

enum class PolicyMode : uint8_t { kObserve, kPropose, kAct };
constexpr auto namesOf(PolicyMode /*tag*/) { return std::to_array<std::string_view>({"observe", "propose", "act"}); }

/// An empty list matches all.
struct PolicyRule {
  std::vector<Cause> causes;
  /// Namespaces and partitions.
  std::vector<std::string> namespaces;
  std::vector<std::string> partitions;
  PolicyMode mode = PolicyMode::kObserve;
};

struct PolicySettings {
  PolicyMode mode = PolicyMode::kObserve;
  /// The first that matches counts.
  std::vector<PolicyRule> rules;
  bool retry = false;
  bool evict = false;
  bool repair = false;
  /// How long a hold's check must pass before the server lifts it. Nothing for never.
  std::optional<Duration> releaseAfter;
};

struct RetrySettings {
  int memoryPercent = 50;
  /// Before a run's second retry, and twice as long before each later one.
  Duration backoff = std::chrono::minutes(1);
  Duration rungWait = std::chrono::minutes(5);
  Duration scaleUpWait = std::chrono::minutes(15);
  Duration queueAlert = std::chrono::hours(2);
  Duration verifyFor = std::chrono::hours(24);
};

struct AgentSettings {
  std::string listen = "127.0.0.1:9877";
  Duration interval = std::chrono::seconds(30);
  int historyMegabytes = 32;
  bool kubernetes = false;
  std::string kubeletDir = "/var/lib/kubelet";
  std::string podLogsDir = "/var/log/pods";
  Duration startGrace = std::chrono::minutes(15);
};

struct KubernetesSettings {
  std::string kubeconfig;
  std::string context;
  std::string space;
  Duration timeout = std::chrono::seconds(30);
};

struct ProbeSettings {
  std::string image;
  std::string space;
  Duration timeout = std::chrono::minutes(2);
  Command ssh = {"ssh"};
};

/// An HTTP service. Of its credentials, the first that is set counts.
struct ServiceSettings {
  std::string url;
  std::string token;
  std::string tokenFile;
  std::string username;
  std::string password;
  Command tokenCommand;
  std::string tenant;
  std::string caFile;
};

/// A site's way to reset, reboot or replace a machine.
struct RepairSettings {
  Command command;
  ServiceSettings webhook;
  bool karpenter = false;
  Duration timeout = std::chrono::minutes(2);
};

struct NotificationSettings {
  ServiceSettings webhook;
  ServiceSettings slack;
  ServiceSettings alertmanager;
};

/// A PromQL query whose answer joins each run's timeline.
struct SiteSeries {
  std::string name;
  std::string query;
  std::string unit;
};

struct RecordSettings {
  bool resources = true;
  Duration interval = std::chrono::seconds(5);
  int megabytes = 1024;
  /// libtpu's, on this host. With none, those of TPU_RUNTIME_METRICS_PORTS, or 8431.
  std::vector<int> tpuPorts;
  /// GKE's device plugin.
  std::string tpuUrl;
};

struct LokiQueries {
  std::string pod = R"({namespace="{namespace}", pod="{pod}"})";
  std::string kernel = R"({job=~".*(kernel|journal|syslog).*", node="{node}"})";
};

enum class Scope : uint8_t { kRead, kReport, kAct, kRecord };
constexpr auto namesOf(Scope /*tag*/) { return std::to_array<std::string_view>({"read", "report", "act", "record"}); }

struct AccessToken {
  static constexpr size_t kShortest = 16;

  /// One of these two.
  std::string token;
  std::string file;
  Scope scope = Scope::kRead;
  /// The one that it reports as.
  std::string node;
  /// With neither of these, it reads every run.
  std::vector<std::string> namespaces;
  std::string user;
  /// For the journal.
  std::string name;
};

/// A page of the site's own monitoring, for a run's nodes and time.
struct SiteLink {
  std::string name;
  std::string url;
};

/// One more cluster of the same server.
struct NamedCluster {
  std::string name;
  std::string file;
};

struct ServeSettings {
  std::string listen = "127.0.0.1:9876";
  std::string tlsCertificate;
  std::string tlsKey;
  /// Where people reach the dashboard, for links.
  std::string url;
  /// With none, whichever is in reach.
  std::vector<Scheduler> schedulers;
  std::vector<std::string> namespaces;
  bool allPods = false;
  Duration settle = std::chrono::minutes(5);
  Duration interval = std::chrono::minutes(1);

  std::vector<SiteLink> links;
  std::vector<NamedCluster> clusters;

  Duration keep = std::chrono::days(30);
  Duration keepAttempts = std::chrono::days(90);
  int storeMegabytes = 10'240;
  int runMegabytes = 256;

  std::vector<AccessToken> tokens;
  std::string agentAccount = "system:serviceaccount:inquest:inquest-agent";
  std::vector<std::string> proxyAddresses;
  std::string proxyUserHeader = "X-Forwarded-User";
  std::string proxyGroupsHeader = "X-Forwarded-Groups";
  std::vector<std::string> adminGroups;
};

struct BucketSettings {
  std::string url;
  /// Empty where the URL's host names it.
  std::string bucket;
  std::string prefix;
  std::string region = "us-east-1";
  std::string accessKey;
  std::string secretKey;
  Command credentialsCommand;
  std::string caFile;
};

/// Where a server keeps things, in place of its own folder.
struct StoreSettings {
  std::string postgres;
  std::string schema = "inquest";
  Duration lease = std::chrono::seconds(15);
  BucketSettings s3;
  int cacheMegabytes = 10'240;
  /// For PromQL. Its credentials are those for writing too.
  ServiceSettings series;
  std::string seriesWriteUrl;
  Duration keepOwnSeries = std::chrono::days(1);
};

struct Settings {
  std::string node;
  std::string root;
  std::string stateDir;
  std::string spoolDir;
  std::vector<std::string> rules;
  /// Searched for programs, after PATH.
  std::vector<std::string> path;
  Command notify;
  CheckSettings check;
  HookSettings hook;
  Limits limits;
  AgentSettings agent;
  RecordSettings record;
  Duration stallAfter = std::chrono::minutes(10);
  Duration waitAfter = std::chrono::minutes(5);
  KubernetesSettings kubernetes;
  ProbeSettings probe;
  ServiceSettings prometheus;
  std::vector<SiteSeries> siteSeries;
  ServiceSettings loki;
  LokiQueries lokiQueries;
  ServiceSettings server;
  ServeSettings serve;
  PolicySettings policy;
  RetrySettings retry;
  RepairSettings repair;
  NotificationSettings notifications;
  ServiceSettings polyaxon;
  StoreSettings store;
  /// Empty for the one that Slurm's commands find themselves.
  std::string slurmConf;
};

}  // namespace inquest
