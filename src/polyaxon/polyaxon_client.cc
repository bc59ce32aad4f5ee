#include "polyaxon/polyaxon_client.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"

namespace inquest {
namespace {

constexpr std::string_view kOwnFolder = "outputs/inquest";
constexpr std::chrono::minutes kTransferTimeout(2);

/// The token of Polyaxon's own variable goes with the host of its own variable, if that is set.
ServiceSettings polyaxonServiceOf(const Settings& settings) {
  ServiceSettings service = settings.polyaxon;
  const std::string_view host = environmentVariable("POLYAXON_HOST");
  if (service.url.empty()) service.url = host;
  const bool isSameHost =
      host.empty() || parseUrl(host).value_or(Url()).base() == parseUrl(service.url).value_or(Url()).base();
  if (service.token.empty() && service.tokenFile.empty() && isSameHost)
    service.token = environmentVariable("POLYAXON_AUTH_TOKEN");
  return service;
}

std::string runPath(const PolyaxonName& name, std::string_view rest = {}) {
  return fmt::format("/api/v1/{}/{}/runs/{}{}", name.owner, name.project, name.uuid, rest);
}

std::string storeOf(const PolyaxonRun& run) { return textAt(run.record, "settings.artifacts_store.name"); }

std::string streamPath(const PolyaxonRun& run, std::string_view rest, const Query& query = {}) {
  return fmt::format("/streams/v1/{}/{}/{}/runs/{}/{}{}", run.space, run.name.owner, run.name.project, run.name.uuid,
                     rest, formatQuery(query));
}

/// Without `force` the server answers from a cache that may be of an earlier attempt.
HttpRequest streamRequest(const PolyaxonRun& run, std::string_view rest, Query query) {
  query.insert({{"force", "true"}, {"connection", storeOf(run)}});
  return {.url = streamPath(run, rest, query), .timeout = kTransferTimeout};
}

HttpRequest jsonRequest(std::string method, std::string path, const Json& body) {
  return {.method = std::move(method),
          .url = std::move(path),
          .headers = {"Content-Type: application/json"},
          .body = packJson(body)};
}

JsonArray takeList(Json answer, std::string_view key) {
  Json* list = answer.is_object() ? answer.get_object().if_contains(key) : nullptr;
  return list != nullptr && list->is_array() ? std::move(list->get_array()) : JsonArray();
}

Json specAt(const Json& record, std::string_view key) {
  const Json& spec = valueAt(record, key);
  return spec.is_string() ? parseJson(spec.get_string()) : spec;
}

}  // namespace

std::string PolyaxonRun::status() const { return textAt(record, "status"); }
bool PolyaxonRun::isDone() const {
  return isOneOf(status(), {"failed", "upstream_failed", "stopped", "skipped", "succeeded"});
}
Json PolyaxonRun::operation() const { return specAt(record, "raw_content"); }
Json PolyaxonRun::compiled() const { return specAt(record, "content"); }

Result<void> checkPodsPlace(const PolyaxonRun& run, const std::string& podSpace) {
  if (podSpace == run.space) return {};
  return failure(fmt::format("its labels name {}, but Polyaxon does not run that in the namespace {}",
                             run.name.target(), podSpace));
}

// The service client would send the token as "Bearer", so it is not given it.
PolyaxonClient::PolyaxonClient(const Settings& settings)
    : service_(polyaxonServiceOf(settings)),
      client_("Polyaxon", {.url = service_.url, .caFile = service_.caFile}, {}) {}

Result<HttpResponse> PolyaxonClient::send(HttpRequest request) const {
  if (service_.url.empty()) return failure("Polyaxon's address is not known; set polyaxon.url or POLYAXON_HOST");
  const auto token =
      service_.token.empty() && !service_.tokenFile.empty() ? readRegularFile(service_.tokenFile) : service_.token;
  if (!token) return failure("polyaxon.token_file: " + token.error().message);
  if (!token->empty()) request.headers.push_back(fmt::format("Authorization: Token {}", trim(*token)));
  return client_.send(std::move(request));
}

Result<Json> PolyaxonClient::answerOf(const HttpResponse& response) const {
  if (response.status == 401)
    return failure("Polyaxon wants a valid token; set polyaxon.token_file or POLYAXON_AUTH_TOKEN");
  if (!response.ok()) return tl::unexpected(client_.errorOf(response));
  Json answer = parseJson(response.body);
  if (answer.is_null() && !response.body.empty())
    return failure("Polyaxon answered with something other than JSON; check its address");
  return answer;
}

Result<Json> PolyaxonClient::call(HttpRequest request) const {
  return send(std::move(request)).and_then([&](const HttpResponse& response) { return answerOf(response); });
}

Result<PolyaxonRun> PolyaxonClient::run(const PolyaxonName& name) const {
  const auto response = send({.url = runPath(name)});
  if (!response) return tl::unexpected(response.error());
  if (response->status == 404) return failure(name.target() + ": Polyaxon has no such run that you may see");
  auto record = answerOf(*response);
  if (!record) return tl::unexpected(record.error());
  std::string space = textAt(*record, "settings.namespace");
  if (space.empty()) space = "polyaxon";
  if (textAt(*record, "uuid") != name.uuid || !isPolyaxonSlug(space))
    return failure(name.target() + ": Polyaxon's answer is not the record of this run");
  return PolyaxonRun{name, std::move(*record), std::move(space)};
}

Result<JsonArray> PolyaxonClient::conditions(const PolyaxonName& name) const {
  return call({.url = runPath(name, "/statuses")}).map([](Json answer) {
    return takeList(std::move(answer), "status_conditions");
  });
}

Result<JsonArray> PolyaxonClient::clones(const PolyaxonName& name) const {
  const auto response = send({.url = runPath(name, "/lineage/clones?sort=-created_at&limit=100")});
  if (!response) return tl::unexpected(response.error());
  if (response->status == 404) return JsonArray();
  return answerOf(*response).map([](Json answer) { return takeList(std::move(answer), "results"); });
}

Result<JsonArray> PolyaxonClient::archivedLogs(const PolyaxonRun& run) const {
  // Older servers give a file at a time.
  constexpr int kMostPages = 200;
  constexpr size_t kMostLines = 2'000'000;
  JsonArray lines;
  std::string last;
  for (int page = 0; page < kMostPages && lines.size() < kMostLines; ++page) {
    auto answer = call(streamRequest(run, "logs", {{"last_file", last}}));
    if (!answer) return tl::unexpected(answer.error());
    const std::string before = std::exchange(last, textAt(*answer, "last_file"));
    if (page > 0 && last == before) return lines;
    for (Json& line : takeList(std::move(*answer), "logs")) lines.push_back(std::move(line));
    if (last.empty()) return lines;
  }
  return failure("they are more than 200 files or 2 million lines");
}

Result<JsonArray> PolyaxonClient::liveLogs(const PolyaxonRun& run, Instant since) const {
  const std::string runtime = textAt(run.record, "runtime");
  const Query query{{"last_time", formatRfc3339(since)},
                    {"kind", runtime.empty() ? textAt(run.record, "kind") : runtime}};
  return call(streamRequest(run, "logs", query)).map([](Json answer) { return takeList(std::move(answer), "logs"); });
}

Result<JsonArray> PolyaxonClient::resources(const PolyaxonRun& run) const {
  return call(streamRequest(run, "resources", {{"orient", "csv"}})).map([](Json answer) {
    return takeList(std::move(answer), "data");
  });
}

Result<void> PolyaxonClient::addArtifact(const PolyaxonRun& run, const std::string& file,
                                         std::string_view bytes) const {
  constexpr size_t kLargestUpload = size_t{500} << 20U;
  if (bytes.size() > kLargestUpload) return failure(file + " is larger than the 500 MiB that Polyaxon takes");
  // By default the server unpacks it, after deleting what is at the path: with no path, the whole run.
  JsonObject options{{"path", kOwnFolder}, {"untar", false}, {"overwrite", true}};
  if (!storeOf(run).empty()) options["connection"] = storeOf(run);
  const std::string stated = packJson(options);
  std::string boundary = "inquest-part";
  while (contains(bytes, boundary) || contains(stated, boundary))
    boundary = fmt::format("inquest-{:x}", std::hash<std::string>()(boundary));
  std::string body = fmt::format(
      "--{0}\r\nContent-Disposition: form-data; name=\"json\"\r\n\r\n{1}\r\n"
      "--{0}\r\nContent-Disposition: form-data; name=\"upload_file\"; filename=\"{2}\"\r\n"
      "Content-Type: application/octet-stream\r\n\r\n",
      boundary, stated, file);
  body.append(bytes).append(fmt::format("\r\n--{}--\r\n", boundary));
  const JsonObject listed{{"name", "inquest-" + file.substr(0, file.find('.'))},
                          {"kind", "file"},
                          {"path", fmt::format("{}/{}", kOwnFolder, file)},
                          {"is_input", false},
                          {"summary", JsonObject()}};
  return call({.method = "POST",
               .url = streamPath(run, "artifact"),
               .headers = {"Content-Type: multipart/form-data; boundary=" + boundary},
               .body = std::move(body),
               .timeout = kTransferTimeout})
      .and_then([&](const Json& /*empty*/) {
        return call(jsonRequest("POST", runPath(run.name, "/lineage/artifacts"),
                                JsonObject{{"artifacts", JsonArray{Json(listed)}}}));
      })
      .map([](const Json& /*listed*/) {});
}

Result<void> PolyaxonClient::merge(const PolyaxonName& name, const JsonObject& outputs,
                                   const JsonObject& metaInfo) const {
  JsonObject body{{"merge", true}};
  // An empty object is not merged: it replaces what the user has.
  if (!outputs.empty()) body["outputs"] = outputs;
  if (!metaInfo.empty()) body["meta_info"] = metaInfo;
  return call(jsonRequest("PATCH", runPath(name), body)).map([](const Json& /*run*/) {});
}

Result<Json> PolyaxonClient::relaunch(const PolyaxonName& name, std::string_view how, const Json& body) const {
  return call(jsonRequest("POST", runPath(name, fmt::format("/{}", how)), body));
}

}  // namespace inquest
