#include "notify/notifier.h"

#include <fmt/format.h>

#include "base/text.h"
#include "notify/messages.h"
#include "os/machine.h"
#include "os/service_client.h"
#include "os/small_files.h"

namespace inquest {
namespace {

HttpRequest postOf(const Json& message) {
  return {.method = "POST",
          .headers = {"Content-Type: application/json"},
          .body = formatJsonLine(message),
          .timeout = std::chrono::seconds(10),
          .largestBody = size_t{1} << 20U};
}

/// An error page may repeat the address, so only a code such as Slack's "channel_not_found" is passed on.
std::string codeIn(std::string_view answer, std::string_view url) {
  constexpr size_t kLongestCode = 60;
  const std::string_view code = trim(answer.substr(0, answer.find('\n')));
  const bool isCode = code.size() <= kLongestCode && !contains(url, code) &&
                      std::ranges::all_of(code, [](char c) { return isLower(c) || c == '_'; });
  return isCode ? fmt::format(": {}", code) : "";
}

/// Not through ServiceClient: a hook's path and query must be sent as they are, and are secret, so no error has them.
Result<void> postToHook(std::string_view name, const ServiceSettings& hook, HttpRequest request) {
  request.url = hook.url;
  const auto token = hook.token.empty() && !hook.tokenFile.empty() ? readRegularFile(hook.tokenFile) : hook.token;
  const auto authority = hook.caFile.empty() ? std::string() : readRegularFile(hook.caFile);
  if (!token || !authority) return failure(fmt::format("{}: {}", name, (token ? authority : token).error().message));
  if (!token->empty()) request.headers.push_back(fmt::format("Authorization: Bearer {}", trim(*token)));
  request.tls.authority = *authority;
  const auto response = sendHttp(request);
  if (!response) return failure(fmt::format("{}: {}", name, response.error().message));
  if (response->ok()) return {};
  return failure(fmt::format("{} answered {}{}", name, response->status, codeIn(response->body, hook.url)));
}

Result<void> postAlert(const Json& alerts, const Settings& settings) {
  const ServiceClient client("Alertmanager", settings.notifications.alertmanager, settings.path);
  HttpRequest request = postOf(alerts);
  request.url = "/api/v2/alerts";
  return client.send(std::move(request)).and_then([&](const HttpResponse& response) -> Result<void> {
    if (response.ok()) return {};
    return tl::unexpected(client.errorOf(response));
  });
}

}  // namespace

std::vector<std::string> notificationChannels(const Settings& settings) {
  std::vector<std::string> channels;
  if (!settings.notifications.webhook.url.empty()) channels.emplace_back("webhook");
  if (!settings.notifications.slack.url.empty()) channels.emplace_back("slack");
  if (!settings.notifications.alertmanager.url.empty()) channels.emplace_back("alertmanager");
  return channels;
}

Result<void> sendNotification(const std::string& channel, const Incident& incident, const Json& body,
                              const Settings& settings) {
  const std::string link = linkToIncident(incident, settings.serve.url);
  if (channel == "slack")
    return postToHook("Slack", settings.notifications.slack, postOf(slackMessage(incident, link)));
  if (channel == "alertmanager") return postAlert(alertmanagerMessage(incident, link, currentTime()), settings);
  if (channel != "webhook") return failure("there is no channel " + channel);
  HttpRequest request = postOf(webhookMessage(incident, body, link, currentTime()));
  request.headers.push_back("Idempotency-Key: " + incident.id);
  return postToHook("the webhook", settings.notifications.webhook, std::move(request));
}

}  // namespace inquest
