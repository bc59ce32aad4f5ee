#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/url.h"
#include "kubernetes/credentials.h"

namespace inquest {

struct ApiResource {
  std::string group;
  std::string version;
  std::string plural;
  std::string kind;
  bool isNamespaced = true;
  /// Its singular and short names.
  std::vector<std::string> otherNames;

  std::string apiVersion() const { return group.empty() ? version : group + "/" + version; }
};

inline ApiResource podsResource() { return {"", "v1", "pods", "Pod"}; }
inline ApiResource eventsResource() { return {"", "v1", "events", "Event"}; }
inline ApiResource nodesResource() { return {"", "v1", "nodes", "Node", false}; }

inline ApiResource volumeClaimsResource() { return {"", "v1", "persistentvolumeclaims", "PersistentVolumeClaim"}; }

/// A list, one object, or a part of one such as a pod's log. No namespace means all.
struct ApiPlace {
  ApiResource resource;
  std::string space;
  std::string name;
  std::string part;

  std::string path() const;
};

struct ApiError {
  /// 0 if no answer came.
  int status = 0;
  /// For a refusal, it names the permission.
  std::string message;

  bool isAbsent() const { return status == 404; }
  bool isExpired() const { return status == 410; }
};

template <typename T>
using ApiResult = tl::expected<T, ApiError>;

struct ApiList {
  std::vector<Json> items;
  std::string resourceVersion;
};

/// The API server. Objects come with their kind, and without their managed fields. Any thread may call it.
class ApiClient {
 public:
  static constexpr int kPageSize = 500;

  static Result<std::unique_ptr<ApiClient>> connect(const KubernetesSettings& settings);
  ApiClient(ClusterAccess access, Duration timeout) : access_(std::move(access)), timeout_(timeout) {}

  const ClusterAccess& access() const { return access_; }
  Result<Credential> credential() const { return credentials_.current(); }
  /// Ends the calls that are under way, and all later ones.
  void cancel() { cancelled_.request_stop(); }

  ApiResult<Json> get(const ApiPlace& place) const;
  ApiResult<Json> getPath(const std::string& path, std::string_view accept = "application/json") const;
  /// All pages. If they expire midway it starts again, so `keep` may see an item twice.
  ApiResult<ApiList> list(const ApiPlace& place, Query query = {}, const std::function<bool(Json&)>& keep = {}) const;
  /// Gives each change with its type, until the server ends the watch or `quiet` passes with none.
  ApiResult<void> watch(const ApiPlace& place, Query query, std::chrono::seconds span, std::optional<Duration> quiet,
                        const std::function<void(std::string_view, Json&)>& onChange, std::stop_token stop = {}) const;

  ApiResult<Json> create(const ApiPlace& place, const Json& object) const;
  ApiResult<Json> patch(const ApiPlace& place, const Json& strategicMerge) const;
  ApiResult<Json> remove(const ApiPlace& place, const Query& query = {}) const;

  /// `request.url` holds only the query. A timeout of zero means the usual one.
  ApiResult<HttpResponse> send(const ApiPlace& place, std::string_view verb, HttpRequest request) const;

 private:
  ApiResult<HttpResponse> sendPatiently(HttpRequest request) const;
  ApiResult<Json> exchange(const ApiPlace& place, std::string_view verb, HttpRequest request) const;

  ClusterAccess access_;
  Duration timeout_;
  mutable Credentials credentials_{access_};
  std::stop_source cancelled_;
};

}  // namespace inquest
