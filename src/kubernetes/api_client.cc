#include "kubernetes/api_client.h"

#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

tl::unexpected<ApiError> apiFailure(int status, std::string message) {
  return tl::unexpected(ApiError{status, std::move(message)});
}

ApiResult<Json> jsonOfAnswer(const HttpResponse& response) {
  Json answer = parseJson(response.body);
  if (!answer.is_object()) return apiFailure(response.status, "the server's answer is not JSON; is it Kubernetes?");
  return answer;
}

void tidy(Json& object, const ApiResource& resource) {
  JsonObject* fields = object.if_object();
  if (fields == nullptr || !valueAt(object, "metadata").is_object()) return;
  fields->emplace("apiVersion", resource.apiVersion());
  fields->emplace("kind", resource.kind);
  JsonObject& metadata = (*fields)["metadata"].as_object();
  metadata.erase("managedFields");
  // It repeats the whole object, secrets included, as one text.
  if (Json* annotations = metadata.if_contains("annotations"); annotations != nullptr && annotations->is_object())
    annotations->as_object().erase("kubectl.kubernetes.io/last-applied-configuration");
}

std::string permissionFor(const ApiPlace& place, std::string_view verb) {
  const ApiResource& resource = place.resource;
  std::string scope;
  if (resource.isNamespaced) scope = place.space.empty() ? " in all namespaces" : " in " + place.space;
  return fmt::format("forbidden; it needs the permission to {} {}{}{}{}{}{}", verb, resource.plural,
                     resource.group.empty() ? "" : ".", resource.group, place.part.empty() ? "" : "/",
                     place.part.substr(0, place.part.find('/')), scope);
}

}  // namespace

std::string ApiPlace::path() const {
  std::string text = (resource.group.empty() ? "/api/" : "/apis/") + resource.apiVersion();
  if (resource.isNamespaced && !space.empty()) text += "/namespaces/" + urlEncoded(space);
  text += "/" + resource.plural;
  if (!name.empty()) text += "/" + urlEncoded(name);
  return part.empty() ? text : text + "/" + part;
}

Result<std::unique_ptr<ApiClient>> ApiClient::connect(const KubernetesSettings& settings) {
  return loadClusterAccess(settings).map(
      [&](ClusterAccess access) { return std::make_unique<ApiClient>(std::move(access), settings.timeout); });
}

ApiResult<HttpResponse> ApiClient::sendPatiently(HttpRequest request) const {
  constexpr int kMostTries = 10;
  constexpr int64_t kLongestPause = 10;
  request.url.insert(0, access_.server);
  request.proxy = access_.proxy;
  if (!request.stop.stop_possible()) request.stop = cancelled_.get_token();
  if (request.timeout == Duration()) request.timeout = timeout_;
  request.headers.insert(request.headers.end(), access_.impersonation.begin(), access_.impersonation.end());
  const size_t ownHeaders = request.headers.size();
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  for (int tries = 1;; ++tries) {
    const auto credential = credentials_.current();
    if (!credential) return apiFailure(401, credential.error().message);
    request.tls = credential->tls;
    request.headers.resize(ownHeaders);
    if (!credential->authorization.empty()) request.headers.push_back("Authorization: " + credential->authorization);
    auto response = sendHttp(request);
    if (!response) return apiFailure(0, fmt::format("{}: {}", access_.server, response.error().message));
    const int status = response->status;
    if (status < 300) return std::move(*response);
    if (status == 401 && tries == 1 && credentials_.discard()) continue;
    const auto asked = parseInteger(response->headers["retry-after"]);
    const std::chrono::seconds pause(std::clamp<int64_t>(asked.value_or(1), 0, kLongestPause));
    // A disruption budget refuses with the status of an overload, and may do so for hours.
    const bool isOverloaded = status == 429 && !contains(response->body, "DisruptionBudget");
    if ((isOverloaded || (status >= 500 && asked)) && tries < kMostTries && !request.stop.stop_requested() &&
        std::chrono::steady_clock::now() + pause < deadline) {
      std::this_thread::sleep_for(pause);
      continue;
    }
    if (status == 401) return apiFailure(status, access_.server + " refused the credentials; log in again");
    const std::string said = textAt(parseJson(response->body), "message");
    return apiFailure(status, said.empty() ? fmt::format("HTTP {}: {}", status, shortened(trim(response->body), 300))
                                           : shortened(said, 600));
  }
}

ApiResult<HttpResponse> ApiClient::send(const ApiPlace& place, std::string_view verb, HttpRequest request) const {
  request.url.insert(0, place.path());
  return sendPatiently(std::move(request)).map_error([&](ApiError error) {
    // Admission, quotas and a refused impersonation have the same status, and say more.
    if (error.status == 403 && contains(error.message, "\" in API group \"") &&
        !contains(error.message, " cannot impersonate "))
      error.message = permissionFor(place, verb);
    return error;
  });
}

ApiResult<Json> ApiClient::exchange(const ApiPlace& place, std::string_view verb, HttpRequest request) const {
  request.timeout = {};
  return send(place, verb, std::move(request)).and_then(jsonOfAnswer).map([&](Json object) {
    tidy(object, place.resource);
    return object;
  });
}

ApiResult<Json> ApiClient::get(const ApiPlace& place) const { return exchange(place, "get", {}); }

ApiResult<Json> ApiClient::getPath(const std::string& path, std::string_view accept) const {
  return sendPatiently({.url = path, .headers = {"Accept: " + std::string(accept)}, .timeout = {}})
      .and_then(jsonOfAnswer);
}

ApiResult<Json> ApiClient::create(const ApiPlace& place, const Json& object) const {
  return exchange(place, "create",
                  {"POST", "?fieldValidation=Strict", {"Content-Type: application/json"}, packJson(object)});
}

ApiResult<Json> ApiClient::patch(const ApiPlace& place, const Json& strategicMerge) const {
  return exchange(place, "patch",
                  {"PATCH", {}, {"Content-Type: application/strategic-merge-patch+json"}, packJson(strategicMerge)});
}

ApiResult<Json> ApiClient::remove(const ApiPlace& place, const Query& query) const {
  return exchange(place, "delete", {"DELETE", formatQuery(query)});
}

ApiResult<ApiList> ApiClient::list(const ApiPlace& place, Query query, const std::function<bool(Json&)>& keep) const {
  constexpr int kMostRestarts = 3;
  constexpr int kMostPages = 2000;
  query["limit"] = std::to_string(kPageSize);
  ApiList all;
  Query asked = query;
  for (int pages = 0, restarts = 0; pages < kMostPages; ++pages) {
    auto page = exchange(place, "list", {.url = formatQuery(asked)});
    if (!page && page.error().isExpired() && asked.contains("continue") && restarts++ < kMostRestarts) {
      all = {};
      asked = query;
      continue;
    }
    if (!page) return tl::unexpected(page.error());
    if (Json* items = page->as_object().if_contains("items"); items != nullptr && items->is_array()) {
      for (Json& item : items->as_array()) {
        tidy(item, place.resource);
        if (!keep || keep(item)) all.items.push_back(std::move(item));
      }
    }
    all.resourceVersion = textAt(*page, "metadata.resourceVersion");
    asked["continue"] = textAt(*page, "metadata.continue");
    if (asked["continue"].empty()) return all;
    asked.erase("resourceVersion");
    asked.erase("resourceVersionMatch");
  }
  return apiFailure(0, fmt::format("there are more than {} {}", kMostPages * kPageSize, place.resource.plural));
}

ApiResult<void> ApiClient::watch(const ApiPlace& place, Query query, std::chrono::seconds span,
                                 std::optional<Duration> quiet,
                                 const std::function<void(std::string_view, Json&)>& onChange,
                                 std::stop_token stop) const {
  constexpr size_t kLongestChange = size_t{16} << 20U;
  query["watch"] = "1";
  query["timeoutSeconds"] = std::to_string(span.count());
  std::string unread;
  ApiResult<void> outcome;
  const auto readChange = [&](std::string_view line) {
    Json change = parseJson(line);
    const std::string type = textAt(change, "type");
    if (type == "ERROR" || !valueAt(change, "object").is_object()) {
      outcome = apiFailure(static_cast<int>(integerAt(change, "object.code").value_or(0)),
                           "the watch failed: " + textAt(change, "object.message"));
      return;
    }
    tidy(change.at("object"), place.resource);
    onChange(type, change.at("object"));
  };
  const auto onData = [&](std::string_view part) {
    unread += part;
    size_t start = 0;
    for (size_t end = 0; outcome && (end = unread.find('\n', start)) != std::string::npos; start = end + 1)
      readChange(std::string_view(unread).substr(start, end - start));
    unread.erase(0, start);
    if (unread.size() > kLongestChange) outcome = apiFailure(0, "the watch sent an object of more than 16 MB");
    return outcome.has_value();
  };
  return send(place, "watch",
              {.url = formatQuery(query),
               .timeout = span + timeout_,
               .quiet = quiet,
               .stop = std::move(stop),
               .onData = onData})
      .and_then([&](const HttpResponse&) { return outcome; });
}

}  // namespace inquest
