#include "kubernetes/discovery.h"

#include "base/parallel.h"
#include "base/text.h"
#include "os/machine.h"
#include "readers/document.h"

namespace inquest {
namespace {

void addAggregated(const Json& answer, std::vector<ApiResource>& resources) {
  for (const Json& group : itemsAt(answer, "items")) {
    for (const Json& version : itemsAt(group, "versions")) {
      for (const Json& listed : itemsAt(version, "resources")) {
        resources.push_back({textAt(group, "metadata.name"), textAt(version, "version"), textAt(listed, "resource"),
                             textAt(listed, "responseKind.kind"), textAt(listed, "scope") == "Namespaced",
                             textsAt(listed, "shortNames")});
      }
    }
  }
}

/// Before 1.30, and behind some proxies, each version must be asked.
void addOneByOne(const ApiClient& api, const Json& answer, std::vector<ApiResource>& resources) {
  std::vector<ApiResource> versions;
  for (const std::string& version : textsAt(answer, "versions")) versions.push_back({"", version});
  for (const Json& group : itemsAt(answer, "groups")) {
    for (const Json& version : itemsAt(group, "versions"))
      versions.push_back({textAt(group, "name"), textAt(version, "version")});
  }
  std::vector<Json> lists(versions.size());
  forEachInParallel(versions.size(), 8, [&](size_t index) {
    const ApiResource& version = versions[index];
    lists[index] = api.getPath((version.group.empty() ? "/api/" : "/apis/") + version.apiVersion()).value_or(Json());
  });
  for (size_t index = 0; index < versions.size(); ++index) {
    for (const Json& listed : itemsAt(lists[index], "resources")) {
      if (contains(textAt(listed, "name"), "/")) continue;
      resources.push_back({versions[index].group, versions[index].version, textAt(listed, "name"),
                           textAt(listed, "kind"), textAt(listed, "namespaced") == "true",
                           textsAt(listed, "shortNames")});
    }
  }
}

}  // namespace

ApiResult<void> Discovery::load() {
  constexpr std::string_view kAggregated =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
  if (const std::scoped_lock lock(mutex_); currentTime() - loadedTime_ < std::chrono::minutes(1)) return {};
  std::vector<ApiResource> resources;
  for (const std::string root : {"/api", "/apis"}) {
    const auto answer = api_.getPath(root, kAggregated);
    if (!answer) return tl::unexpected(answer.error());
    addAggregated(*answer, resources);
    addOneByOne(api_, *answer, resources);
  }
  std::string version = textAt(api_.getPath("/version").value_or(Json()), "gitVersion");
  const std::scoped_lock lock(mutex_);
  resources_ = std::move(resources);
  version_ = std::move(version);
  loadedTime_ = currentTime();
  return {};
}

std::string Discovery::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

std::optional<ApiResource> Discovery::first(const std::function<bool(const ApiResource&)>& accepts) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(resources_, accepts);
  return found == resources_.end() ? std::nullopt : std::optional(*found);
}

std::optional<ApiResource> Discovery::find(std::string_view group, std::string_view plural) const {
  return first([&](const ApiResource& resource) { return resource.group == group && resource.plural == plural; });
}

std::optional<ApiResource> Discovery::resourceOf(const Json& reference) const {
  const std::string apiVersion = textAt(reference, "apiVersion");
  const std::string group = contains(apiVersion, "/") ? apiVersion.substr(0, apiVersion.find('/')) : "";
  const std::string kind = textAt(reference, "kind");
  return first([&](const ApiResource& resource) { return resource.group == group && resource.kind == kind; });
}

std::optional<ApiResource> Discovery::named(std::string_view word) const {
  const std::string name = lowerCased(word.substr(0, word.find('.')));
  const std::string_view group = word.substr(std::min(name.size() + 1, word.size()));
  return first([&](const ApiResource& resource) {
    return (resource.group.starts_with(group) || group == resource.version + "." + resource.group) &&
           (resource.plural == name || lowerCased(resource.kind) == name ||
            std::ranges::count(resource.otherNames, name) > 0);
  });
}

Result<std::unique_ptr<Cluster>> Cluster::open(const KubernetesSettings& settings) {
  auto client = ApiClient::connect(settings);
  if (!client) return tl::unexpected(client.error());
  auto cluster = std::make_unique<Cluster>(std::move(*client));
  if (const auto loaded = cluster->discovery.load(); !loaded) return failure("Kubernetes: " + loaded.error().message);
  return cluster;
}

}  // namespace inquest
