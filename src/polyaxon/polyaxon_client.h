#pragma once

#include <string>
#include <vector>

#include "os/service_client.h"
#include "polyaxon/run_name.h"

namespace inquest {

/// A run, as its server has it.
struct PolyaxonRun {
  PolyaxonName name;
  Json record;
  /// The namespace of its pods.
  std::string space;

  std::string status() const;
  /// Polyaxon will not start it again by itself.
  bool isDone() const;
  /// The Polyaxonfile as it was submitted, and as it was last compiled, with any override. Null if it has none.
  Json operation() const;
  Json compiled() const;
};

/// Fails unless the run's own record puts its pods in that namespace.
Result<void> checkPodsPlace(const PolyaxonRun& run, const std::string& podSpace);

/// It calls only the host that the user configured, whatever agent a run names, since every call carries the token.
class PolyaxonClient {
 public:
  explicit PolyaxonClient(const Settings& settings);

  Result<PolyaxonRun> run(const PolyaxonName& name) const;
  /// Its statuses, the oldest first.
  Result<JsonArray> conditions(const PolyaxonName& name) const;
  /// The runs that were restarted or copied from it.
  Result<JsonArray> clones(const PolyaxonName& name) const;

  /// Each line has `timestamp`, `node`, `pod`, `container` and `value`. They are archived when an attempt ends.
  Result<JsonArray> archivedLogs(const PolyaxonRun& run) const;
  Result<JsonArray> liveLogs(const PolyaxonRun& run, Instant since) const;
  /// Each has a `name`, and `data` with a line of "step|timestamp|metric" for each sample.
  Result<JsonArray> resources(const PolyaxonRun& run) const;

  /// Stores it as outputs/inquest/FILE, in place of any earlier one, and lists it in the run's lineage.
  Result<void> addArtifact(const PolyaxonRun& run, const std::string& file, std::string_view bytes) const;
  /// Keys that are not given keep their values.
  Result<void> merge(const PolyaxonName& name, const JsonObject& outputs, const JsonObject& metaInfo) const;
  /// `how` is "resume" or "restart". Gives the run that goes on.
  Result<Json> relaunch(const PolyaxonName& name, std::string_view how, const Json& body) const;

 private:
  Result<HttpResponse> send(HttpRequest request) const;
  Result<Json> answerOf(const HttpResponse& response) const;
  Result<Json> call(HttpRequest request) const;

  ServiceSettings service_;
  ServiceClient client_;
};

}  // namespace inquest
