#include "api/server_client.h"

#include <fmt/format.h>

#include "bundle/bundle.h"
#include "readers/document.h"

namespace inquest {

Result<JsonArray> ServerClient::listRuns(Query filter, size_t limit) const {
  constexpr size_t kLargestPage = 500;
  JsonArray runs;
  while (runs.size() < limit) {
    filter["limit"] = std::to_string(std::min(limit - runs.size(), kLargestPage));
    const auto page = service_.json({.url = "/api/v1/runs" + formatQuery(filter)});
    if (!page) return tl::unexpected(page.error());
    for (const Json& run : itemsAt(*page, "runs")) runs.push_back(run);
    const std::string next = textAt(*page, "next");
    if (next.empty() || std::exchange(filter["after"], next) == next) break;
  }
  return runs;
}

Result<Json> ServerClient::ofFleet(std::string_view what, const Query& query) const {
  return service_.json(
      {.url = fmt::format("/api/v1/{}{}", what, formatQuery(query)), .timeout = std::chrono::minutes(2)});
}

Result<Json> ServerClient::run(const std::string& id) const {
  return service_.send({.url = "/api/v1/runs/" + urlEncoded(id)})
      .and_then([&](const HttpResponse& answer) -> Result<Json> {
        if (answer.status == 404) return Json();
        if (!answer.ok()) return tl::unexpected(service_.errorOf(answer));
        return parseJson(answer.body);
      });
}

Result<std::optional<std::string>> ServerClient::bundleOf(const std::string& id) const {
  auto answer = service_.send({.url = fmt::format("/api/v1/runs/{}/bundle", urlEncoded(id)),
                               .timeout = std::chrono::minutes(5),
                               .largestBody = kLargestBundle});
  if (!answer) return tl::unexpected(answer.error());
  if (answer->status == 404) return std::nullopt;
  if (!answer->ok()) return tl::unexpected(service_.errorOf(*answer));
  return std::move(answer->body);
}

Result<Delivery> ServerClient::report(const std::string& node, std::string_view target, std::string body,
                                      std::stop_token stop) const {
  const auto answer = service_.send(
      {.method = "PUT",
       .url = fmt::format("/api/v1/nodes/{}/{}", urlEncoded(node), target),
       .headers = {target.starts_with("logs/") ? "Content-Type: text/plain" : "Content-Type: application/json"},
       .body = std::move(body),
       .timeout = std::chrono::minutes(1),
       .stop = std::move(stop)});
  if (!answer) return tl::unexpected(answer.error());
  if (answer->ok()) return Delivery::kTaken;
  if (answer->status == 404 && target.starts_with("logs/")) return Delivery::kUnknownPod;
  if (answer->status == 400 || answer->status == 413) return Delivery::kRefused;
  return tl::unexpected(service_.errorOf(*answer));
}

Result<Json> ServerClient::appendToPart(const std::string& part, const std::string& file, uint64_t offset,
                                        std::string bytes, std::stop_token stop) const {
  const auto answer =
      service_.send({.method = "PUT",
                     .url = fmt::format("/api/v1/parts/{}/{}?offset={}", urlEncoded(part), urlEncoded(file), offset),
                     .headers = {"Content-Type: application/octet-stream"},
                     .body = std::move(bytes),
                     .stop = std::move(stop)});
  if (!answer) return tl::unexpected(answer.error());
  if (answer->status == 413) return Json();
  if (!answer->ok() || !parseJson(answer->body).is_object()) return tl::unexpected(service_.errorOf(*answer));
  return parseJson(answer->body);
}

}  // namespace inquest
