#include "server/dashboard/page_reply.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "model/observation.h"
#include "report/page.h"

namespace inquest {
namespace {

/// A cookie goes to every port of its host, where other servers may listen.
std::string cookieNameFor(const HttpCall& call) {
  const std::string host = fieldOf(call.headers, "host");
  return fmt::format("inquest_{}", parseInteger(host.substr(host.rfind(':') + 1)).value_or(0));
}

std::string scriptPolicy() {
  const std::string digits = sha256Of(dashboardScript());
  std::string hash;
  for (size_t index = 0; index < digits.size(); index += 2)
    hash += static_cast<char>(parseInteger(digits.substr(index, 2), 16).value_or(0));
  return fmt::format(
      "Content-Security-Policy: default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; img-src data:; "
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      base64Encoded(hash));
}

}  // namespace

bool isPagePath(std::string_view path) {
  return isOneOf(path, {"/", "/compare", "/incidents", "/fleet"}) ||
         startsWithAny(path, {"/runs/", "/incidents/", "/nodes/", "/devices/"});
}

std::string statedTokenOf(const HttpCall& call) {
  constexpr std::string_view kBearer = "bearer ";
  if (const std::string header = fieldOf(call.headers, "authorization"); lowerCased(header).starts_with(kBearer))
    return std::string(trim(header.substr(kBearer.size())));
  return fieldOf(call.query, "token");
}

std::string tokenOf(const HttpCall& call) {
  if (std::string stated = statedTokenOf(call);
      !stated.empty() || call.query.contains("token") || !isOneOf(call.method, {"GET", "POST"}))
    return stated;
  const std::string cookies = fieldOf(call.headers, "cookie");
  const std::string start = cookieNameFor(call) + "=";
  for (const std::string_view cookie : split(cookies, ';')) {
    if (trim(cookie).starts_with(start)) return urlDecoded(trim(cookie).substr(start.size()));
  }
  return {};
}

HttpReply pageReply(const HttpCall& call, bool isLetIn, bool usesTls) {
  static const std::string policy = scriptPolicy();
  HttpReply reply{"text/html; charset=utf-8",
                  std::string(dashboardPage()),
                  isLetIn ? 200 : 401,
                  {policy, "Referrer-Policy: no-referrer"}};
  if (const std::string token = tokenOf(call); isLetIn && !token.empty())
    reply.headers.push_back(fmt::format("Set-Cookie: {}={}; Path=/; HttpOnly; SameSite=Lax{}", cookieNameFor(call),
                                        urlEncoded(token), usesTls ? "; Secure" : ""));
  return reply;
}

}  // namespace inquest
