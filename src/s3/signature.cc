#include "s3/signature.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/hmac.h>

#include "bundle/format.h"

namespace inquest {
namespace {

std::vector<uint8_t> hmacOf(const std::vector<uint8_t>& key, std::string_view text) {
  hmac_sha256_ctx context{};
  hmac_sha256_set_key(&context, key.size(), key.data());
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast): the library takes unsigned bytes
  hmac_sha256_update(&context, text.size(), reinterpret_cast<const uint8_t*>(text.data()));
  std::vector<uint8_t> digest(SHA256_DIGEST_SIZE);
  hmac_sha256_digest(&context, digest.size(), digest.data());
  return digest;
}

}  // namespace

std::vector<std::string> signedHeadersFor(const S3Call& call, const S3Credentials& credentials,
                                          const std::string& region, Instant now) {
  std::string time = formatDate(now) + "T" + formatClock(now) + "Z";
  std::erase_if(time, [](char c) { return c == '-' || c == ':'; });
  const std::string day = time.substr(0, time.find('T'));
  const std::string bodyHash = sha256Of(call.body);
  std::map<std::string, std::string> fields = {
      {"host", call.host}, {"x-amz-content-sha256", bodyHash}, {"x-amz-date", time}};
  if (!credentials.sessionToken.empty()) fields["x-amz-security-token"] = credentials.sessionToken;
  std::vector<std::string> headers;
  std::vector<std::string> names;
  std::string listed;
  for (const auto& [name, value] : fields) {
    headers.push_back(fmt::format("{}: {}", name, value));
    names.push_back(name);
    listed += fmt::format("{}:{}\n", name, value);
  }
  const std::string query = formatQuery(call.query).erase(0, 1);
  const std::string request =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", call.method, call.path, query, listed, fmt::join(names, ";"), bodyHash);
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", day, region);
  const std::string secret = "AWS4" + credentials.secretKey;
  std::vector<uint8_t> key(secret.begin(), secret.end());
  for (const std::string& step : {day, region, std::string("s3"), std::string("aws4_request"),
                                  fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, sha256Of(request))})
    key = hmacOf(key, step);
  headers.push_back(fmt::format("Authorization: AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={:02x}",
                                credentials.accessKey, scope, fmt::join(names, ";"), fmt::join(key, "")));
  return headers;
}

}  // namespace inquest
