#include "s3/bucket.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/bundle.h"
#include "os/child.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "readers/document.h"

namespace inquest {
namespace {

/// The first one's text. No key of inquest's has a character that XML would escape.
std::string_view elementIn(std::string_view xml, std::string_view name) {
  const size_t open = xml.find(fmt::format("<{}>", name));
  if (open == std::string_view::npos) return {};
  xml.remove_prefix(open + name.size() + 2);
  return xml.substr(0, xml.find(fmt::format("</{}>", name)));
}

std::string encodedPathOf(std::string_view key) {
  std::string path;
  for (const std::string_view name : split(key, '/')) path.append("/").append(urlEncoded(name));
  return path;
}

/// AWS names the bucket's region when it refuses a request that was meant for another.
std::string whyRefused(const HttpResponse& answer, const std::string& region) {
  std::string why =
      fmt::format("it answered {} {}", answer.status, shortened(printable(elementIn(answer.body, "Code")), 100));
  const auto header = answer.headers.find("x-amz-bucket-region");
  const std::string_view actual = header == answer.headers.end() ? elementIn(answer.body, "Region") : header->second;
  if (actual.empty() || (actual == region && answer.status / 100 != 3)) return why;
  return fmt::format("{}; the bucket is in {}: check s3.region and s3.url", why, shortened(printable(actual), 50));
}

}  // namespace

S3Credentials Bucket::credentials() {
  if (!settings_.accessKey.empty()) return {settings_.accessKey, settings_.secretKey};
  if (settings_.credentialsCommand.empty()) {
    if (environmentVariable("AWS_ACCESS_KEY_ID").empty())
      throw StoreError("s3.url needs s3.access_key, s3.credentials_command or AWS_ACCESS_KEY_ID");
    return {std::string(environmentVariable("AWS_ACCESS_KEY_ID")),
            std::string(environmentVariable("AWS_SECRET_ACCESS_KEY")),
            std::string(environmentVariable("AWS_SESSION_TOKEN"))};
  }
  const std::scoped_lock lock(mutex_);
  if (currentTime() < commandDue_) return fromCommand_;
  const Finished done =
      startProgram(settings_.credentialsCommand, folders_, {.timeout = std::chrono::seconds(30)}).finish();
  const Json printed = parseJson(done.out);
  if (!done.ok() || textAt(printed, "AccessKeyId").empty())
    throw StoreError("s3.credentials_command: " +
                     (done.ok() ? "it printed no JSON with an AccessKeyId" : done.problem()));
  commandDue_ = currentTime() + std::chrono::minutes(1);
  return fromCommand_ = {textAt(printed, "AccessKeyId"), textAt(printed, "SecretAccessKey"),
                         textAt(printed, "SessionToken")};
}

HttpResponse Bucket::send(const std::string& method, const std::string& key, const Query& query,
                          std::string_view body) {
  constexpr int kMostTries = 3;
  constexpr size_t kSlowestBytesASecond = size_t{1} << 20U;
  const Url url = parseUrl(settings_.url).value_or(Url());
  const std::string place = (settings_.bucket.empty() ? "" : encodedPathOf(settings_.bucket)) +
                            (key.empty() ? "" : encodedPathOf(settings_.prefix + key));
  const S3Call call{method, url.port.empty() ? url.host : url.host + ":" + url.port,
                    (url.path + place).empty() ? "/" : url.path + place, query, body};
  HttpRequest request{
      .method = method,
      .url = url.base() + place + formatQuery(query),
      .body = std::string(body),
      .tls = {settings_.caFile.empty() ? "" : orThrow(readRegularFile(settings_.caFile))},
      .timeout = std::chrono::seconds(20 + body.size() / kSlowestBytesASecond + (key.ends_with(".gz") ? 100 : 0)),
      .largestBody = kLargestBundle};
  for (int tries = 1;; ++tries) {
    const Instant start = currentTime();
    request.headers = signedHeadersFor(call, credentials(), settings_.region, start);
    request.headers.emplace_back("Content-Type: application/octet-stream");
    auto answer = sendHttp(request);
    const std::string_view code = answer && !answer->ok() ? elementIn(answer->body, "Code") : "";
    if (answer && (answer->ok() || (code == "NoSuchKey" && method != "PUT" && !key.empty()))) return std::move(*answer);
    // S3 asks its clients to try again after these.
    const bool mayPass = code == "RequestTimeout" || ((!answer || answer->status >= 500 || answer->status == 429) &&
                                                      currentTime() - start < std::chrono::seconds(5));
    if (mayPass && tries < kMostTries && pauseFor(tries * std::chrono::milliseconds(100), {})) continue;
    throw StoreError(fmt::format("the object store at {}: {}", url.base(),
                                 answer ? whyRefused(*answer, settings_.region) : answer.error().message));
  }
}

std::optional<std::string> Bucket::get(const std::string& key) {
  HttpResponse answer = send("GET", key, {}, {});
  return answer.ok() ? std::optional(std::move(answer.body)) : std::nullopt;
}

std::vector<StoredFile> Bucket::list(const std::string& folder) {
  std::vector<StoredFile> files;
  std::set<std::string> tokens;
  for (std::string next;;) {
    const std::string page =
        send("GET", {}, {{"list-type", "2"}, {"prefix", settings_.prefix + folder}, {"continuation-token", next}}, {})
            .body;
    // A status of success is sent first, and the list may then break off.
    if (!contains(page, "</ListBucketResult>"))
      throw StoreError("the object store gave no whole list of objects; check s3.url and s3.bucket");
    for (size_t at = page.find("<Contents>"); at != std::string::npos; at = page.find("<Contents>", at + 1)) {
      const std::string_view entry = elementIn(std::string_view(page).substr(at), "Contents");
      const std::string_view key = elementIn(entry, "Key");
      if (!key.starts_with(settings_.prefix + folder) || key.ends_with('/')) continue;
      files.push_back({std::string(key.substr(settings_.prefix.size())),
                       static_cast<uint64_t>(parseInteger(elementIn(entry, "Size")).value_or(0)),
                       instantAt(Json(elementIn(entry, "LastModified")), "").value_or(currentTime())});
    }
    if (elementIn(page, "IsTruncated") != "true") break;
    next = elementIn(page, "NextContinuationToken");
    if (next.empty() || !tokens.insert(next).second) throw StoreError("the object store's list does not go on");
  }
  std::ranges::sort(files, {}, &StoredFile::name);
  return files;
}

}  // namespace inquest
