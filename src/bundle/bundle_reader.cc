#include <sys/stat.h>

#include <map>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/format.h"
#include "files/archive_reader.h"
#include "files/decompress.h"
#include "files/file_stream.h"
#include "readers/document.h"
#include "rules/rule_file.h"

namespace inquest {
namespace {

using StoredFiles = std::map<std::string, std::string>;

Result<std::string> readEntry(Artifact& entry, size_t& budget) {
  PeekableStream stream(std::move(entry.bytes));
  std::string text(stream.peek(budget + 1));
  if (const auto& fault = stream.fault()) return tl::unexpected(*fault);
  const size_t size = text.size() + entry.source.size();
  if (size > budget) return failure(fmt::format("it holds more than {} GiB", kLargestBundle >> 30U));
  budget -= size;
  return text;
}

Result<StoredFiles> readEntries(ArchiveReader& archive, Artifact first) {
  StoredFiles stored;
  size_t budget = kLargestBundle;
  for (std::optional<Artifact> entry = std::move(first); entry;) {
    if (stored.size() == kMostFilesOfBundle)
      return failure(fmt::format("it holds more than {} files", withThousands(kMostFilesOfBundle)));
    auto text = readEntry(*entry, budget);
    if (!text) return tl::unexpected(text.error());
    stored[entry->source] = std::move(*text);
    auto next = archive.next();
    if (!next) return tl::unexpected(next.error());
    entry = std::move(*next);
  }
  return stored;
}

Result<void> takeFiles(const Json& manifest, std::string_view list, StoredFiles& stored, BundleOrigin origin,
                       std::vector<BundledFile>& files) {
  for (const Json& listed : itemsAt(manifest, list)) {
    const std::string path = textAt(listed, "path");
    auto file = stored.extract(std::string(kBundleFolder) + path);
    if (!file) return failure(path + " is missing from it");
    if (list == "rules" && file.mapped().size() > kLargestRuleFile)
      return failure(fmt::format("{} is larger than the limit of {} MB", path, kLargestRuleFile >> 20U));
    if (sha256Of(file.mapped()) != textAt(listed, "sha256")) return failure(path + " does not match its checksum");
    files.push_back({textAt(listed, "source"), std::move(file.mapped()), textAt(listed, "author"),
                     textAt(listed, "cut") == "true",
                     origin == BundleOrigin::kOwnStore && textAt(listed, "custody") == "collected"});
  }
  return {};
}

Result<Bundle> bundleOf(const Json& manifest, StoredFiles stored, BundleOrigin origin) {
  constexpr int64_t kLargestOffset = int64_t{15} * 60;
  Bundle bundle;
  const LogTime now = parseTime(textAt(manifest, "now"));
  if (!now.known()) return failure("its manifest has no time");
  bundle.now = now.face;
  bundle.programVersion = textAt(manifest, "version");
  bundle.zoneName = textAt(manifest, "timezone.name");
  bundle.zoneOffsetMinutes = static_cast<int>(
      std::clamp(integerAt(manifest, "timezone.offset_minutes").value_or(0), -kLargestOffset, kLargestOffset));
  bundle.zoneWasGiven = textAt(manifest, "timezone.given") == "true";
  bundle.isRedacted = textAt(manifest, "redacted") == "true";
  bundle.isAnonymized = textAt(manifest, "anonymized") == "true";
  bundle.modelRevision = textAt(manifest, "model_revision");
  if (const auto attempt = integerAt(manifest, "attempt"))
    bundle.attempt = static_cast<int>(std::clamp<int64_t>(*attempt, 0, UINT16_MAX));
  for (const Json& gap : itemsAt(manifest, "gaps"))
    bundle.gaps.push_back({textAt(gap, "what"), textAt(gap, "why"), textAt(gap, "command")});
  return takeFiles(manifest, "artifacts", stored, origin, bundle.artifacts)
      .and_then([&] { return takeFiles(manifest, "rules", stored, origin, bundle.ruleFiles); })
      .map([&] { return std::move(bundle); });
}

}  // namespace

Result<std::optional<Bundle>> readBundle(const std::string& path, BundleOrigin origin) {
  if (struct stat status{}; stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::atomic<uint64_t> bytesRead = 0;
  auto file = openFile(path, bytesRead);
  return file ? unpackBundle(std::move(*file), path, origin) : std::nullopt;
}

Result<std::optional<Bundle>> unpackBundle(std::unique_ptr<ByteStream> bytes, const std::string& path,
                                           BundleOrigin origin) {
  auto stream = std::make_unique<PeekableStream>(std::move(bytes));
  if (contentOf(stream->peek(kContentSample)) == Content::kGzip)
    stream = std::make_unique<PeekableStream>(decompress(Content::kGzip, std::move(stream)));
  const std::string manifestPath = std::string(kBundleFolder) + std::string(kManifestName);
  if (!stream->peek(kContentSample).starts_with(manifestPath + '\0')) return std::nullopt;

  const auto damaged = [&](const Error& error) {
    return failure(fmt::format("{}: the bundle is damaged: {}. To use what it holds, unpack it and diagnose the folder",
                               path, error.message));
  };
  ArchiveReader archive(std::move(stream));
  auto first = archive.next();
  if (!first || !first->has_value()) return damaged(first ? Error{"it is empty"} : first.error());
  auto stored = readEntries(archive, std::move(**first));
  if (!stored) return damaged(stored.error());
  boost::json::error_code error;
  const Json manifest = boost::json::parse((*stored)[manifestPath], error);
  const std::string schema = textAt(manifest, "schema");
  if (!schema.starts_with("inquest.bundle/")) return damaged({"its manifest cannot be read"});
  if (schema != kBundleSchema) {
    return failure(
        fmt::format("{}: the bundle is in the format {}, from inquest {}, and this one reads {}; upgrade inquest", path,
                    schema, textAt(manifest, "version"), kBundleSchema));
  }
  auto bundle = bundleOf(manifest, std::move(*stored), origin);
  if (!bundle) return damaged(bundle.error());
  return std::move(*bundle);
}

}  // namespace inquest
