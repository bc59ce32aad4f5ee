#pragma once

#include <mutex>
#include <optional>

#include "kubernetes/api_client.h"

namespace inquest {

/// What a cluster is, and what it serves. Each resource is taken at the best version that has it, since a group's
/// preferred version may lack some.
class Discovery {
 public:
  explicit Discovery(const ApiClient& api) : api_(api) {}

  /// Asks the cluster, unless it did in the last minute.
  ApiResult<void> load();

  /// "v1.34.3".
  std::string version() const;
  std::optional<ApiResource> find(std::string_view group, std::string_view plural) const;
  /// Of an object, an owner reference or an event's subject.
  std::optional<ApiResource> resourceOf(const Json& reference) const;
  /// As kubectl takes it: "po", "PyTorchJob", "jobs.batch.volcano.sh".
  std::optional<ApiResource> named(std::string_view word) const;

  std::optional<ApiResource> claims() const { return find("resource.k8s.io", "resourceclaims"); }
  std::optional<ApiResource> slices() const { return find("resource.k8s.io", "resourceslices"); }

 private:
  std::optional<ApiResource> first(const std::function<bool(const ApiResource&)>& accepts) const;

  const ApiClient& api_;
  mutable std::mutex mutex_;
  std::string version_;
  std::vector<ApiResource> resources_;
  Instant loadedTime_;
};

/// A connection, with what it has found out.
struct Cluster {
  static Result<std::unique_ptr<Cluster>> open(const KubernetesSettings& settings);

  explicit Cluster(std::unique_ptr<ApiClient> connected) : client(std::move(connected)) {}

  std::unique_ptr<ApiClient> client;
  const ApiClient& api = *client;
  Discovery discovery{api};
};

}  // namespace inquest
