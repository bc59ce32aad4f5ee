#include "os/setting_keys.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/url.h"
#include "model/health.h"

namespace inquest {
namespace {

constexpr int kMostDevices = 1024;

std::vector<std::string> pathsOf(const SettingValue& value) {
  std::vector<std::string> paths;
  for (const SettingValue& item : value.items()) paths.push_back(item.absolutePath());
  return paths;
}

std::vector<std::string> portsOf(const SettingValue& value) {
  std::vector<std::string> ports;
  for (const SettingValue& item : value.items())
    ports.push_back(item.text() + (contains(item.text(), ":") ? "" : ":1"));
  return ports;
}

void applyGrades(const SettingValue& value, Settings& settings) {
  for (const auto& [check, grade] : value.members()) {
    if (std::ranges::find(kCheckNames, check) == kCheckNames.end() && !check.starts_with(kSiteCheckPrefix))
      grade.reject(fmt::format("no such check; use site.NAME or one of {}", fmt::join(kCheckNames, ", ")));
    settings.check.grades[check] = grade.choice<Regrade>();
  }
}

SiteCheck siteCheckOf(const SettingValue& item) {
  SiteCheck check;
  for (const auto& [key, value] : item.members()) {
    if (key == "name") {
      check.name = value.word();
    } else if (key == "command") {
      check.command = value.command();
    } else if (key == "file") {
      check.file = value.absolutePath();
    } else if (key == "timeout") {
      check.timeout = value.span();
    } else if (key == "max_age") {
      check.maxAge = value.span();
    } else if (key == "remedy") {
      check.remedy = value.choice<Remedy>();
      if (check.remedy == Remedy::kRestartApp) value.reject("use none, reset, reboot or repair");
    } else if (key == "transient") {
      check.transient = value.flag();
    } else {
      value.reject("unknown key; the keys here are name, command, timeout, file, max_age, remedy, transient");
    }
  }
  if (check.name.empty() || check.command.empty() == check.file.empty())
    item.reject("each needs a name, and either a command or a file");
  return check;
}

void applySiteChecks(const SettingValue& value, Settings& settings) {
  for (const SettingValue& item : value.items()) {
    SiteCheck check = siteCheckOf(item);
    std::erase_if(settings.check.site, [&](const SiteCheck& earlier) { return earlier.name == check.name; });
    settings.check.site.push_back(std::move(check));
  }
}

void applyCauses(const SettingValue& value, Settings& settings) {
  for (const auto& [cause, mode] : value.members())
    settings.hook.causes[mode.named<Cause>(cause)] = mode.choice<Mode>();
}

std::vector<std::string> textsOf(const SettingValue& value) {
  std::vector<std::string> texts;
  for (const SettingValue& item : value.items()) texts.push_back(item.text());
  return texts;
}

AccessToken accessTokenOf(const SettingValue& item) {
  AccessToken token;
  for (const auto& [key, value] : item.members()) {
    if (key == "token") {
      token.token = value.text();
      if (token.token.size() < AccessToken::kShortest) value.reject("a token needs at least 16 characters");
    } else if (key == "token_file") {
      token.file = value.absolutePath();
    } else if (key == "scope") {
      token.scope = value.choice<Scope>();
    } else if (key == "node") {
      token.node = value.text();
    } else if (key == "namespaces") {
      token.namespaces = textsOf(value);
      if (token.namespaces.empty()) value.reject("name at least one, or leave the key out to allow all");
    } else if (key == "user") {
      token.user = value.text();
    } else if (key == "name") {
      token.name = value.text();
    } else {
      value.reject("unknown key; the keys here are token, token_file, scope, node, namespaces, user, name");
    }
  }
  if (token.token.empty() == token.file.empty()) item.reject("each needs either a token or a token_file");
  if ((token.scope == Scope::kReport) == token.node.empty()) item.reject("scope report and node go together");
  return token;
}

void applyTokens(const SettingValue& value, Settings& settings) {
  for (const SettingValue& item : value.items()) settings.serve.tokens.push_back(accessTokenOf(item));
}

void applySchedulers(const SettingValue& value, Settings& settings) {
  settings.serve.schedulers.clear();
  for (const SettingValue& item : value.items()) {
    if (!isOneOf(item.text(), {"kubernetes", "slurm"})) item.reject("use kubernetes or slurm");
    settings.serve.schedulers.push_back(item.choice<Scheduler>());
  }
}

void applySiteSeries(const SettingValue& value, Settings& settings) {
  constexpr size_t kMostSiteSeries = 20;
  for (const SettingValue& item : value.items()) {
    SiteSeries& series = settings.siteSeries.emplace_back();
    for (const auto& [name, field] : item.members()) {
      if (name == "name") {
        series.name = field.word();
      } else if (name == "query") {
        series.query = field.text();
      } else if (name == "unit") {
        series.unit = field.word();
      } else {
        field.reject("unknown key; the keys here are name, query, unit");
      }
    }
    if (series.name.empty() || series.query.empty()) item.reject("each needs a name and a query");
    if (settings.siteSeries.size() > kMostSiteSeries) item.reject("there may be at most 20");
  }
}

void applyTpuPorts(const SettingValue& value, Settings& settings) {
  settings.record.tpuPorts.clear();
  for (const SettingValue& item : value.items()) settings.record.tpuPorts.push_back(item.number(1, UINT16_MAX));
}

std::vector<Cause> causesOf(const SettingValue& value) {
  std::vector<Cause> causes;
  for (const SettingValue& item : value.items()) {
    const auto domain = enumNamed<Domain>(item.text());
    if (!domain) causes.push_back(item.choice<Cause>());
    for (const std::string_view name : namesOf(Cause())) {
      if (const Cause cause = enumNamed<Cause>(name).value_or(Cause()); domainOf(cause) == domain)
        causes.push_back(cause);
    }
  }
  return causes;
}

void applyPolicyRules(const SettingValue& value, Settings& settings) {
  for (const SettingValue& item : value.items()) {
    PolicyRule& rule = settings.policy.rules.emplace_back();
    bool hasMode = false;
    for (const auto& [key, field] : item.members()) {
      if (key != "mode" && field.items().empty()) field.reject("name at least one, or leave the key out to match all");
      if (key == "causes") {
        rule.causes = causesOf(field);
      } else if (key == "namespaces") {
        rule.namespaces = textsOf(field);
      } else if (key == "partitions") {
        rule.partitions = textsOf(field);
      } else if (key == "mode") {
        rule.mode = field.choice<PolicyMode>();
        hasMode = true;
      } else {
        field.reject("unknown key; the keys here are causes, namespaces, partitions, mode");
      }
    }
    if (!hasMode) item.reject("each needs a mode");
  }
}

/// Of a list whose items each have these two keys, and no others.
template <typename Pair>
std::vector<Pair> namedPairsOf(const SettingValue& value, std::string_view other,
                               Pair (*make)(const SettingValue&, const SettingValue&)) {
  constexpr size_t kMostPairs = 32;
  std::vector<Pair> pairs;
  for (const SettingValue& item : value.items()) {
    const auto members = item.members();
    const std::map<std::string, SettingValue, std::less<>> fields(members.begin(), members.end());
    for (const auto& [key, field] : members) {
      if (!isOneOf(key, {"name", other})) field.reject(fmt::format("unknown key; the keys here are name, {}", other));
    }
    if (fields.size() != 2) item.reject(fmt::format("each needs a name and a {}", other));
    pairs.push_back(make(fields.at("name"), fields.find(other)->second));
    if (std::ranges::count(pairs, pairs.back().name, &Pair::name) > 1) item.reject("that name is taken");
    if (pairs.size() > kMostPairs) item.reject("there may be at most 32");
  }
  return pairs;
}

std::string webAddressOf(const SettingValue& value) {
  if (!parseUrl(value.text())) value.reject("expected an address that starts with http:// or https://");
  return value.text();
}

/// It must do as a part of a schema's name, which PostgreSQL would cut short in silence.
std::string shortNameOf(const SettingValue& value) {
  constexpr size_t kLongestName = 30;
  if (value.word().size() > kLongestName) value.reject("use at most 30 characters");
  return value.word();
}

SiteLink siteLinkOf(const SettingValue& name, const SettingValue& url) { return {name.text(), webAddressOf(url)}; }
NamedCluster namedClusterOf(const SettingValue& name, const SettingValue& file) {
  return {shortNameOf(name), file.absolutePath()};
}

std::string keyPrefixOf(const SettingValue& value) {
  const std::string text = value.text();
  std::string prefix;
  for (const std::string_view folder : split(text, '/')) {
    if (urlEncoded(folder) != folder || folder.starts_with('.'))
      value.reject("use only letters, digits, '_', '-', '.' and '/'");
    if (!folder.empty()) prefix.append(folder).append("/");
  }
  return prefix;
}

using V = const SettingValue&;
using S = Settings&;

constexpr auto kSettingKeys = std::to_array<SettingKey>({
    {"node", [](V v, S s) { s.node = v.text(); }},
    {"root", [](V v, S s) { s.root = v.text(); }},
    {"state_dir", [](V v, S s) { s.stateDir = v.text(); }},
    {"spool_dir", [](V v, S s) { s.spoolDir = v.absolutePath(); }},
    {"rules", [](V v, S s) { s.rules = pathsOf(v); }, false},
    {"path", [](V v, S s) { s.path = pathsOf(v); }},
    {"notify", [](V v, S s) { s.notify = v.command(); }},
    {"check.timeout", [](V v, S s) { s.check.timeout = v.span(); }},
    {"check.gpus", [](V v, S s) { s.check.gpus = v.number(0, kMostDevices); }},
    {"check.tpus", [](V v, S s) { s.check.tpus = v.number(0, kMostDevices); }},
    {"check.nvlinks", [](V v, S s) { s.check.nvlinks = v.number(0, kMostDevices); }},
    {"check.infiniband_ports", [](V v, S s) { s.check.infinibandPorts = portsOf(v); }},
    {"check.infiniband_rate", [](V v, S s) { s.check.infinibandRate = v.number(0, 100'000); }},
    {"check.disks", [](V v, S s) { s.check.disks = pathsOf(v); }},
    {"check.disk_full_percent", [](V v, S s) { s.check.diskFullPercent = v.number(1, 100); }},
    {"check.mounts", [](V v, S s) { s.check.mounts = pathsOf(v); }},
    {"check.grades", applyGrades, false},
    {"check.site", applySiteChecks, false},
    {"check.deep_level", [](V v, S s) { s.check.deepLevel = v.number(1, 4); }},
    {"check.deep_timeout", [](V v, S s) { s.check.deepTimeout = v.span(); }},
    {"check.amd_deep_command", [](V v, S s) { s.check.amdDeepCommand = v.command(); }},
    {"check.nvml_library", [](V v, S s) { s.check.nvmlLibrary = v.text(); }},
    {"hook.mode", [](V v, S s) { s.hook.mode = v.choice<Mode>(); }},
    {"hook.causes", applyCauses, false},
    {"hook.reboot", [](V v, S s) { s.hook.reboot = v.flag(); }},
    {"hook.deep_check", [](V v, S s) { s.hook.deepCheck = v.choice<DeepPolicy>(); }},
    {"hook.fail_epilog", [](V v, S s) { s.hook.failEpilog = v.flag(); }},
    {"hook.admin_comment", [](V v, S s) { s.hook.adminComment = v.flag(); }},
    {"hook.nhc", [](V v, S s) { s.hook.nhc = v.flag(); }},
    {"hook.keep", [](V v, S s) { s.hook.keep = v.span(); }},
    {"limits.held_percent", [](V v, S s) { s.limits.heldPercent = v.number(0, 100); }},
    {"limits.actions_per_hour", [](V v, S s) { s.limits.actionsPerHour = v.number(1, 100'000); }},
    {"agent.listen", [](V v, S s) { s.agent.listen = v.text(); }},
    {"agent.interval", [](V v, S s) { s.agent.interval = v.span(); }},
    {"agent.history_megabytes", [](V v, S s) { s.agent.historyMegabytes = v.number(1, 100); }},
    {"agent.kubernetes", [](V v, S s) { s.agent.kubernetes = v.flag(); }},
    {"agent.kubelet_dir", [](V v, S s) { s.agent.kubeletDir = v.absolutePath(); }},
    {"agent.pod_logs_dir", [](V v, S s) { s.agent.podLogsDir = v.absolutePath(); }},
    {"agent.start_grace", [](V v, S s) { s.agent.startGrace = v.span(); }},
    {"record.resources", [](V v, S s) { s.record.resources = v.flag(); }},
    {"record.interval", [](V v, S s) { s.record.interval = std::clamp<Duration>(v.span(), std::chrono::milliseconds(100), std::chrono::minutes(1)); }},
    {"record.megabytes", [](V v, S s) { s.record.megabytes = v.number(1, 100'000'000); }},
    {"record.tpu_ports", applyTpuPorts},
    {"record.tpu_url", [](V v, S s) { s.record.tpuUrl = v.text(); }},
    {"stall_after", [](V v, S s) { s.stallAfter = v.span(); }},
    {"wait_after", [](V v, S s) { s.waitAfter = v.span(); }},
    {"kubernetes.kubeconfig", [](V v, S s) { s.kubernetes.kubeconfig = v.text(); }},
    {"kubernetes.context", [](V v, S s) { s.kubernetes.context = v.text(); }},
    {"kubernetes.namespace", [](V v, S s) { s.kubernetes.space = v.text(); }},
    {"kubernetes.timeout", [](V v, S s) { s.kubernetes.timeout = v.span(); }},
    {"probe.image", [](V v, S s) { s.probe.image = v.text(); }},
    {"probe.namespace", [](V v, S s) { s.probe.space = v.text(); }},
    {"probe.timeout", [](V v, S s) { s.probe.timeout = v.span(); }},
    {"probe.ssh", [](V v, S s) { s.probe.ssh = textsOf(v); }},
    {"loki.pod_query", [](V v, S s) { s.lokiQueries.pod = v.text(); }},
    {"loki.kernel_query", [](V v, S s) { s.lokiQueries.kernel = v.text(); }},
    {"serve.listen", [](V v, S s) { s.serve.listen = v.text(); }},
    {"serve.tls_certificate", [](V v, S s) { s.serve.tlsCertificate = v.text(); }},
    {"serve.tls_key", [](V v, S s) { s.serve.tlsKey = v.text(); }},
    {"serve.namespaces", [](V v, S s) { s.serve.namespaces = textsOf(v); }},
    {"serve.all_pods", [](V v, S s) { s.serve.allPods = v.flag(); }},
    {"serve.settle", [](V v, S s) { s.serve.settle = v.span(); }},
    {"serve.interval", [](V v, S s) { s.serve.interval = v.span(); }},
    {"serve.keep", [](V v, S s) { s.serve.keep = v.span(); }},
    {"serve.store_megabytes", [](V v, S s) { s.serve.storeMegabytes = v.number(1, 100'000'000); }},
    {"serve.run_megabytes", [](V v, S s) { s.serve.runMegabytes = v.number(1, 1024); }},
    {"serve.agent_account", [](V v, S s) { s.serve.agentAccount = v.text(); }},
    {"serve.proxy_addresses", [](V v, S s) { s.serve.proxyAddresses = textsOf(v); }},
    {"serve.proxy_user_header", [](V v, S s) { s.serve.proxyUserHeader = v.word(); }},
    {"serve.proxy_groups_header", [](V v, S s) { s.serve.proxyGroupsHeader = v.word(); }},
    {"serve.admin_groups", [](V v, S s) { s.serve.adminGroups = textsOf(v); }},
    {"policy.rules", applyPolicyRules, false},
    {"limits.retries_per_run", [](V v, S s) { s.limits.retriesPerRun = v.number(0, 1000); }},
    {"limits.retries_per_hour", [](V v, S s) { s.limits.retriesPerHour = v.number(0, 100'000); }},
    {"policy.mode", [](V v, S s) { s.policy.mode = v.choice<PolicyMode>(); }},
    {"policy.retry", [](V v, S s) { s.policy.retry = v.flag(); }},
    {"policy.evict", [](V v, S s) { s.policy.evict = v.flag(); }},
    {"policy.repair", [](V v, S s) { s.policy.repair = v.flag(); }},
    {"policy.release_after", [](V v, S s) { s.policy.releaseAfter = v.span(); }},
    {"retry.memory_percent", [](V v, S s) { s.retry.memoryPercent = v.number(1, 1000); }},
    {"retry.backoff", [](V v, S s) { s.retry.backoff = v.span(); }},
    {"retry.rung_wait", [](V v, S s) { s.retry.rungWait = v.span(); }},
    {"retry.scale_up_wait", [](V v, S s) { s.retry.scaleUpWait = v.span(); }},
    {"retry.queue_alert", [](V v, S s) { s.retry.queueAlert = v.span(); }},
    {"retry.verify_for", [](V v, S s) { s.retry.verifyFor = v.span(); }},
    {"repair.command", [](V v, S s) { s.repair.command = v.command(); }},
    {"repair.karpenter", [](V v, S s) { s.repair.karpenter = v.flag(); }},
    {"repair.timeout", [](V v, S s) { s.repair.timeout = v.span(); }},
    {"serve.url", [](V v, S s) { s.serve.url = v.text(); }},
    {"repair.url", [](V v, S s) { s.repair.webhook.url = v.text(); }},
    {"repair.token", [](V v, S s) { s.repair.webhook.token = v.text(); }},
    {"repair.token_file", [](V v, S s) { s.repair.webhook.tokenFile = v.text(); }},
    {"repair.ca_file", [](V v, S s) { s.repair.webhook.caFile = v.text(); }},
    {"notifications.webhook_url", [](V v, S s) { s.notifications.webhook.url = v.text(); }},
    {"notifications.webhook_token", [](V v, S s) { s.notifications.webhook.token = v.text(); }},
    {"notifications.webhook_token_file", [](V v, S s) { s.notifications.webhook.tokenFile = v.text(); }},
    {"notifications.webhook_ca_file", [](V v, S s) { s.notifications.webhook.caFile = v.text(); }},
    {"notifications.alertmanager_url", [](V v, S s) { s.notifications.alertmanager.url = v.text(); }},
    {"notifications.alertmanager_token", [](V v, S s) { s.notifications.alertmanager.token = v.text(); }},
    {"notifications.alertmanager_token_file", [](V v, S s) { s.notifications.alertmanager.tokenFile = v.text(); }},
    {"notifications.alertmanager_ca_file", [](V v, S s) { s.notifications.alertmanager.caFile = v.text(); }},
    {"polyaxon.url", [](V v, S s) { s.polyaxon.url = v.text(); }},
    {"polyaxon.token", [](V v, S s) { s.polyaxon.token = v.text(); }},
    {"polyaxon.token_file", [](V v, S s) { s.polyaxon.tokenFile = v.text(); }},
    {"polyaxon.ca_file", [](V v, S s) { s.polyaxon.caFile = v.text(); }},
    {"notifications.slack_url", [](V v, S s) { s.notifications.slack.url = v.text(); }},
    {"slurm_conf", [](V v, S s) { s.slurmConf = v.absolutePath(); }},
    {"serve.keep_attempts", [](V v, S s) { s.serve.keepAttempts = v.span(); }},
    {"serve.links", [](V v, S s) { s.serve.links = namedPairsOf(v, "url", siteLinkOf); }, false},
    {"serve.clusters", [](V v, S s) { s.serve.clusters = namedPairsOf(v, "config", namedClusterOf); }, false},
    {"postgres.url", [](V v, S s) { s.store.postgres = v.text(); }},
    {"postgres.schema", [](V v, S s) { s.store.schema = shortNameOf(v); }},
    {"postgres.lease", [](V v, S s) { s.store.lease = std::clamp<Duration>(v.span(), std::chrono::seconds(2), std::chrono::hours(1)); }},
    {"s3.url", [](V v, S s) { s.store.s3.url = webAddressOf(v); }},
    {"s3.bucket", [](V v, S s) { s.store.s3.bucket = v.text(); }},
    {"s3.prefix", [](V v, S s) { s.store.s3.prefix = keyPrefixOf(v); }},
    {"s3.region", [](V v, S s) { s.store.s3.region = v.word(); }},
    {"s3.access_key", [](V v, S s) { s.store.s3.accessKey = v.text(); }},
    {"s3.secret_key", [](V v, S s) { s.store.s3.secretKey = v.text(); }},
    {"s3.credentials_command", [](V v, S s) { s.store.s3.credentialsCommand = v.command(); }},
    {"s3.ca_file", [](V v, S s) { s.store.s3.caFile = v.text(); }},
    {"s3.cache_megabytes", [](V v, S s) { s.store.cacheMegabytes = v.number(1, 100'000'000); }},
    {"series.url", [](V v, S s) { s.store.series.url = webAddressOf(v); }},
    {"series.write_url", [](V v, S s) { s.store.seriesWriteUrl = webAddressOf(v); }},
    {"series.keep_own", [](V v, S s) { s.store.keepOwnSeries = v.span(); }},
    {"series.token", [](V v, S s) { s.store.series.token = v.text(); }},
    {"series.token_file", [](V v, S s) { s.store.series.tokenFile = v.text(); }},
    {"series.token_command", [](V v, S s) { s.store.series.tokenCommand = v.command(); }},
    {"series.username", [](V v, S s) { s.store.series.username = v.text(); }},
    {"series.password", [](V v, S s) { s.store.series.password = v.text(); }},
    {"series.tenant", [](V v, S s) { s.store.series.tenant = v.text(); }},
    {"series.ca_file", [](V v, S s) { s.store.series.caFile = v.text(); }},
    {"serve.schedulers", applySchedulers},
    {"serve.tokens", applyTokens, false},
    {"prometheus.url", [](V v, S s) { s.prometheus.url = v.text(); }},
    {"prometheus.token", [](V v, S s) { s.prometheus.token = v.text(); }},
    {"prometheus.token_file", [](V v, S s) { s.prometheus.tokenFile = v.text(); }},
    {"prometheus.token_command", [](V v, S s) { s.prometheus.tokenCommand = v.command(); }},
    {"prometheus.username", [](V v, S s) { s.prometheus.username = v.text(); }},
    {"prometheus.password", [](V v, S s) { s.prometheus.password = v.text(); }},
    {"prometheus.tenant", [](V v, S s) { s.prometheus.tenant = v.text(); }},
    {"prometheus.ca_file", [](V v, S s) { s.prometheus.caFile = v.text(); }},
    {"prometheus.series", applySiteSeries, false},
    {"loki.url", [](V v, S s) { s.loki.url = v.text(); }},
    {"loki.token", [](V v, S s) { s.loki.token = v.text(); }},
    {"loki.token_file", [](V v, S s) { s.loki.tokenFile = v.text(); }},
    {"loki.token_command", [](V v, S s) { s.loki.tokenCommand = v.command(); }},
    {"loki.username", [](V v, S s) { s.loki.username = v.text(); }},
    {"loki.password", [](V v, S s) { s.loki.password = v.text(); }},
    {"loki.tenant", [](V v, S s) { s.loki.tenant = v.text(); }},
    {"loki.ca_file", [](V v, S s) { s.loki.caFile = v.text(); }},
    {"server.url", [](V v, S s) { s.server.url = v.text(); }},
    {"server.token", [](V v, S s) { s.server.token = v.text(); }},
    {"server.token_file", [](V v, S s) { s.server.tokenFile = v.text(); }},
    {"server.token_command", [](V v, S s) { s.server.tokenCommand = v.command(); }},
    {"server.ca_file", [](V v, S s) { s.server.caFile = v.text(); }},
});

}  // namespace

std::span<const SettingKey> settingKeys() { return kSettingKeys; }

}  // namespace inquest
