#include "base/url.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

std::string urlEncoded(std::string_view text) {
  constexpr CharSet kPlain = CharSet::alnumAnd("-._~");
  std::string out;
  for (const char c : text) out += kPlain.has(c) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  return out;
}

std::string urlDecoded(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto code = text[at] == '%' && at + 2 < text.size() ? parseInteger(text.substr(at + 1, 2), 16) : std::nullopt;
    out += code ? static_cast<char>(*code) : text[at];
    if (code) at += 2;
  }
  return out;
}

std::string formatQuery(const Query& query) {
  std::string out;
  for (const auto& [name, value] : query) {
    if (!value.empty()) out += fmt::format("{}{}={}", out.empty() ? '?' : '&', name, urlEncoded(value));
  }
  return out;
}

Query parseQuery(std::string_view text) {
  Query query;
  for (const std::string_view pair : split(text, '&')) {
    const size_t equals = std::min(pair.find('='), pair.size());
    if (equals > 0)
      query[urlDecoded(pair.substr(0, equals))] = urlDecoded(pair.substr(std::min(equals + 1, pair.size())));
  }
  return query;
}

bool Url::isLoopback() const {
  return isOneOf(host, {"localhost", "[::1]"}) || (host.starts_with("127.") && std::ranges::none_of(host, isAlpha));
}

std::string Url::base() const {
  return fmt::format("{}://{}{}{}{}", scheme, host, port.empty() ? "" : ":", port, path);
}

std::optional<Url> parseUrl(std::string_view text) {
  const size_t mark = text.find("://");
  Url url{lowerCased(text.substr(0, mark))};
  if (mark == std::string_view::npos || !isOneOf(url.scheme, {"http", "https"})) return std::nullopt;
  text = text.substr(0, text.find('#')).substr(mark + 3);
  if (const size_t query = text.find('?'); query != std::string_view::npos) {
    url.query = parseQuery(text.substr(query + 1));
    text = text.substr(0, query);
  }
  std::string_view host = text.substr(0, text.find('/'));
  url.path = text.substr(host.size());
  while (url.path.ends_with('/')) url.path.pop_back();
  if (const size_t at = host.rfind('@'); at != std::string_view::npos) {
    url.user = host.substr(0, at);
    host.remove_prefix(at + 1);
  }
  if (const size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    url.port = host.substr(colon + 1);
    host = host.substr(0, colon);
  }
  url.host = host;
  return host.empty() || !std::ranges::all_of(url.port, isDigit) ? std::nullopt : std::optional(url);
}

std::string base64Encoded(std::string_view bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

std::optional<std::string> base64Decoded(std::string_view text) {
  std::string bytes;
  return absl::Base64Unescape({text.data(), text.size()}, &bytes) ? std::optional(bytes) : std::nullopt;
}

}  // namespace inquest
