#include "os/service_client.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/child.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"

namespace inquest {

Result<std::string> ServiceClient::authorization(const Url& url) const {
  const auto bearer = [](std::string_view token) { return "Bearer " + std::string(trim(token)); };
  if (const auto inUrl = url.query.find("token"); inUrl != url.query.end()) return bearer(inUrl->second);
  if (!url.user.empty()) return "Basic " + base64Encoded(urlDecoded(url.user));
  if (!settings_.token.empty()) return bearer(settings_.token);
  if (!settings_.tokenFile.empty()) return readRegularFile(settings_.tokenFile).map(bearer);
  if (!settings_.username.empty()) return "Basic " + base64Encoded(settings_.username + ":" + settings_.password);
  if (settings_.tokenCommand.empty()) return "";
  const std::scoped_lock lock(mutex_);
  if (currentTime() - commandTime_ > std::chrono::minutes(1)) {
    const Finished done =
        startProgram(settings_.tokenCommand, folders_, {.timeout = std::chrono::seconds(30)}).finish();
    if (!done.ok()) return failure("its token_command failed: " + done.problem());
    commandToken_ = done.out;
    commandTime_ = currentTime();
  }
  return bearer(commandToken_);
}

Result<HttpResponse> ServiceClient::send(HttpRequest request) const {
  const auto url = parseUrl(settings_.url);
  if (!url) return failure(fmt::format("the address of {} must start with http:// or https://", name_));
  request.url = url->base() + request.url;
  if (!settings_.tenant.empty()) request.headers.push_back("X-Scope-OrgID: " + settings_.tenant);
  return (settings_.caFile.empty() ? std::string() : readRegularFile(settings_.caFile))
      .and_then([&](std::string authority) {
        request.tls.authority = std::move(authority);
        return authorization(*url);
      })
      .and_then([&](const std::string& credentials) {
        if (!credentials.empty()) request.headers.push_back("Authorization: " + credentials);
        return sendHttp(request);
      })
      .map_error(
          [&](const Error& error) { return Error{fmt::format("{} at {}: {}", name_, url->base(), error.message)}; });
}

Error ServiceClient::errorOf(const HttpResponse& response) const {
  const std::string said = textAt(parseJson(response.body), "error");
  return {fmt::format("{} answered {}: {}", name_, response.status,
                      shortened(printable(trim(said.empty() ? response.body : said)), 300))};
}

Result<Json> ServiceClient::json(HttpRequest request) const {
  return send(std::move(request)).and_then([&](const HttpResponse& response) -> Result<Json> {
    if (!response.ok()) return tl::unexpected(errorOf(response));
    Json answer = parseJson(response.body);
    if (!answer.is_object()) return failure(name_ + " answered with something other than JSON; check its address");
    return answer;
  });
}

}  // namespace inquest
