#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace inquest {

using Query = std::map<std::string, std::string, std::less<>>;

/// For one part of a path, or a value in a query.
std::string urlEncoded(std::string_view text);
std::string urlDecoded(std::string_view text);
/// "?a=1&b=2", without the empty values.
std::string formatQuery(const Query& query);
Query parseQuery(std::string_view text);

struct Url {
  std::string scheme;
  /// "user:password", still encoded.
  std::string user;
  /// An IPv6 address keeps its brackets.
  std::string host;
  std::string port;
  /// With no final slash.
  std::string path;
  Query query;

  bool isLoopback() const;
  /// Without the user and the query, which may hold secrets.
  std::string base() const;
};

/// Nothing unless it is an http or https address.
std::optional<Url> parseUrl(std::string_view text);

std::string base64Encoded(std::string_view bytes);
/// Blanks and line ends are passed over.
std::optional<std::string> base64Decoded(std::string_view text);

}  // namespace inquest
