#include "kubernetes/kubeconfig.h"

#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/text.h"
#include "base/url.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/text_decoder.h"

namespace inquest {
namespace {

constexpr size_t kLargestKubeconfig = size_t{16} << 20U;

std::string accountFile(std::string_view name) {
  return fmt::format("/var/run/secrets/kubernetes.io/serviceaccount/{}", name);
}

bool isInPod() {
  return !environmentVariable("KUBERNETES_SERVICE_HOST").empty() && modificationTime(accountFile("token"));
}

std::vector<std::string> kubeconfigFiles(const KubernetesSettings& settings) {
  if (!settings.kubeconfig.empty()) return {settings.kubeconfig};
  std::string list(environmentVariable("KUBECONFIG"));
  if (list.empty() && !environmentVariable("HOME").empty())
    list = fmt::format("{}/.kube/config", environmentVariable("HOME"));
  std::vector<std::string> files;
  for (const std::string_view path : split(list, ':')) {
    if (modificationTime(std::string(path))) files.emplace_back(path);
  }
  return files;
}

struct KubeconfigProblem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A cluster, user or context, and the file that its relative paths start from.
struct KubeconfigEntry {
  YAML::Node fields;
  std::string file;

  KubeconfigEntry part(const std::string& key) const {
    return {fields.IsMap() && fields[key] ? fields[key] : YAML::Node(), file};
  }
  std::string text(const std::string& key) const { return part(key).fields.Scalar(); }
  std::vector<KubeconfigEntry> items(const std::string& key) const {
    std::vector<KubeconfigEntry> entries;
    if (const YAML::Node list = part(key).fields; list.IsSequence()) {
      for (const YAML::Node& item : list) entries.push_back({item, file});
    }
    return entries;
  }
  std::string path(const std::string& key) const {
    return text(key).empty() ? "" : (std::filesystem::absolute(file).parent_path() / text(key)).string();
  }
  /// From KEY-data, or else from the file that KEY names.
  std::string pem(const std::string& key) const {
    if (const std::string data = text(key + "-data"); !data.empty()) {
      if (auto decoded = base64Decoded(data)) return *decoded;
      throw KubeconfigProblem(fmt::format("{}: {}-data is not base64", file, key));
    }
    const auto read = text(key).empty() ? std::string() : readRegularFile(path(key), kLargestKubeconfig);
    if (!read) throw KubeconfigProblem(fmt::format("{}: {}: {}", file, key, read.error().message));
    return *read;
  }
};

/// Of several files, the first to define a name wins.
class Kubeconfig {
 public:
  void add(const std::string& file) {
    const auto text = readRegularFile(file, kLargestKubeconfig);
    if (!text) throw KubeconfigProblem(text.error().message);
    try {
      const KubeconfigEntry whole{YAML::Load(decodeText(*text)), file};
      if (currentContext.empty()) currentContext = whole.text("current-context");
      for (const std::string kind : {"cluster", "user", "context"}) {
        for (const KubeconfigEntry& item : whole.items(kind + "s"))
          entries_.emplace(std::pair(kind, item.text("name")), item.part(kind));
      }
    } catch (const YAML::Exception& error) {
      throw KubeconfigProblem(fmt::format("{}:{}: not YAML: {}", file, error.mark.line + 1, error.msg));
    }
  }

  const KubeconfigEntry& require(const std::string& kind, const std::string& name) const {
    if (const auto found = entries_.find({kind, name}); found != entries_.end()) return found->second;
    std::vector<std::string> known;
    for (const auto& [key, entry] : entries_) {
      if (key.first == kind) known.push_back(key.second);
    }
    const std::string lack = name.empty() ? "current " + kind : fmt::format("{} '{}'", kind, name);
    throw KubeconfigProblem(
        fmt::format("the kubeconfig has no {}{}{}", lack, known.empty() ? "" : "; it has ", fmt::join(known, ", ")));
  }

  std::string currentContext;

 private:
  std::map<std::pair<std::string, std::string>, KubeconfigEntry> entries_;
};

/// Numbers and truth values stay such, since a plugin decodes them by type.
// NOLINTNEXTLINE(misc-no-recursion): to a fixed depth, since an alias can hold itself
Json typedJsonOf(const YAML::Node& node, int depth = 0) {
  constexpr int kDeepest = 8;
  if (node.IsNull() || depth > kDeepest) return {};
  if (node.IsScalar()) {
    const Json plain = node.Tag() == "?" ? parseJson(node.Scalar()) : Json();
    return plain.is_number() || plain.is_bool() ? plain : Json(node.Scalar());
  }
  Json made = node.IsMap() ? Json(JsonObject()) : Json(JsonArray());
  for (const auto& item : node) {
    if (node.IsMap()) {
      made.as_object()[item.first.Scalar()] = typedJsonOf(item.second, depth + 1);
    } else {
      made.as_array().push_back(typedJsonOf(item, depth + 1));
    }
  }
  return made;
}

void readExecPlugin(const KubeconfigEntry& exec, const KubeconfigEntry& cluster, ClusterAccess& access) {
  if (exec.text("command").empty()) return;
  ExecPlugin& plugin = access.plugin;
  plugin.command = {contains(exec.text("command"), "/") ? exec.path("command") : exec.text("command")};
  for (const KubeconfigEntry& word : exec.items("args")) plugin.command.push_back(word.fields.Scalar());
  for (const KubeconfigEntry& variable : exec.items("env"))
    plugin.environment.push_back(fmt::format("{}={}", variable.text("name"), variable.text("value")));
  plugin.apiVersion = exec.text("apiVersion");
  plugin.installHint = exec.text("installHint");
  if (exec.text("provideClusterInfo") != "true") return;
  plugin.cluster = JsonObject{{"server", access.server},
                              {"certificate-authority-data", base64Encoded(access.tls.authority)},
                              {"tls-server-name", access.tls.serverName},
                              {"insecure-skip-tls-verify", access.tls.isInsecure},
                              {"proxy-url", access.proxy}};
  for (const KubeconfigEntry& extension : cluster.items("extensions")) {
    if (extension.text("name") == "client.authentication.k8s.io/exec")
      plugin.cluster.as_object()["config"] = typedJsonOf(extension.part("extension").fields);
  }
}

void readCredentials(const KubeconfigEntry& user, const KubeconfigEntry& cluster, ClusterAccess& access) {
  access.tls.certificate = user.pem("client-certificate");
  access.tls.key = user.pem("client-key");
  access.tokenFile = user.path("tokenFile");
  const KubeconfigEntry provider = user.part("auth-provider");
  if (isOneOf(provider.text("name"), {"gcp", "azure"}))
    throw KubeconfigProblem(fmt::format("{}: Kubernetes has removed the {} auth-provider; use the cloud's exec plugin",
                                        user.file, provider.text("name")));
  if (const std::string token = user.text("token") + provider.part("config").text("id-token"); !token.empty()) {
    access.authorization = "Bearer " + std::string(trim(token));
  } else if (!user.text("username").empty()) {
    access.authorization = "Basic " + base64Encoded(user.text("username") + ":" + user.text("password"));
  }
  // As in kubectl, any other credential goes before a plugin.
  if (access.authorization.empty() && access.tokenFile.empty() && access.tls.certificate.empty())
    readExecPlugin(user.part("exec"), cluster, access);
}

std::vector<std::string> impersonationOf(const KubeconfigEntry& user) {
  std::vector<std::string> headers;
  if (!user.text("as").empty()) headers.push_back("Impersonate-User: " + user.text("as"));
  if (!user.text("as-uid").empty()) headers.push_back("Impersonate-Uid: " + user.text("as-uid"));
  for (const KubeconfigEntry& group : user.items("as-groups"))
    headers.push_back("Impersonate-Group: " + group.fields.Scalar());
  const KubeconfigEntry extras = user.part("as-user-extra");
  if (!extras.fields.IsMap()) return headers;
  for (const auto& extra : extras.fields) {
    const std::string key = extra.first.Scalar();
    for (const KubeconfigEntry& value : extras.items(key))
      headers.push_back(fmt::format("Impersonate-Extra-{}: {}", urlEncoded(key), value.fields.Scalar()));
  }
  return headers;
}

ClusterAccess accessOfContext(const Kubeconfig& config, const std::string& name) {
  const KubeconfigEntry& context = config.require("context", name);
  const KubeconfigEntry& cluster = config.require("cluster", context.text("cluster"));
  ClusterAccess access{context.text("cluster"), cluster.text("server"), context.text("namespace"),
                       cluster.text("proxy-url")};
  if (!contains(access.server, "://")) access.server.insert(0, "https://");
  access.tls = {cluster.pem("certificate-authority"),
                {},
                {},
                cluster.text("tls-server-name"),
                lowerCased(cluster.text("insecure-skip-tls-verify")) == "true"};
  if (context.text("user").empty()) return access;
  const KubeconfigEntry& user = config.require("user", context.text("user"));
  access.impersonation = impersonationOf(user);
  // Nor does kubectl send them to another machine in the clear.
  if (const Url url = parseUrl(access.server).value_or(Url()); url.scheme == "https" || url.isLoopback())
    readCredentials(user, cluster, access);
  return access;
}

Result<ClusterAccess> accessOfPod() {
  const std::string_view host = environmentVariable("KUBERNETES_SERVICE_HOST");
  ClusterAccess access{"kubernetes",
                       fmt::format("https://{}:{}", contains(host, ":") ? fmt::format("[{}]", host) : std::string(host),
                                   environmentVariable("KUBERNETES_SERVICE_PORT")),
                       std::string(trim(readRegularFile(accountFile("namespace")).value_or("")))};
  access.tokenFile = accountFile("token");
  access.isInCluster = true;
  return readRegularFile(accountFile("ca.crt")).map([&](std::string authority) {
    access.tls.authority = std::move(authority);
    return access;
  });
}

Result<ClusterAccess> findClusterAccess(const KubernetesSettings& settings) {
  const std::vector<std::string> files = kubeconfigFiles(settings);
  if (files.empty() && isInPod()) return accessOfPod();
  if (files.empty()) return failure("no kubeconfig was found; set KUBECONFIG or --kubeconfig");
  try {
    Kubeconfig config;
    for (const std::string& file : files) config.add(file);
    return accessOfContext(config, settings.context.empty() ? config.currentContext : settings.context);
  } catch (const KubeconfigProblem& problem) {
    return failure(problem.what());
  }
}

}  // namespace

bool isClusterConfigured(const KubernetesSettings& settings) { return !kubeconfigFiles(settings).empty() || isInPod(); }

Result<ClusterAccess> loadClusterAccess(const KubernetesSettings& settings) {
  return findClusterAccess(settings).and_then([&](ClusterAccess access) -> Result<ClusterAccess> {
    const auto url = parseUrl(access.server);
    if (!url) return failure(fmt::format("the cluster {} has no usable server address", access.name));
    access.server = url->base();
    if (!settings.space.empty()) access.space = settings.space;
    if (access.space.empty()) access.space = "default";
    return access;
  });
}

}  // namespace inquest
