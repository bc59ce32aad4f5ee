#include "store/files/run_files.h"

#include <fmt/format.h>

#include "base/text_ends.h"
#include "base/url.h"

namespace inquest {

RunFiles::RunFiles(BlobStore& blobs, const std::string& id)
    : blobs_(&blobs), folder_(fmt::format("runs/run-{}/", urlEncoded(id))) {}

std::string RunFiles::bundle(int revision) const { return fmt::format("{}revision-{:06}.tar.gz", folder_, revision); }

std::optional<StoredFile> RunFiles::latestBundle() const {
  std::vector<StoredFile> files = blobs_->list(folder_);
  std::erase_if(files, [&](const StoredFile& file) { return !isBundle(file); });
  return files.empty() ? std::nullopt : std::optional(files.back());
}

Result<std::optional<Bundle>> RunFiles::readLatestBundle(BundleOrigin origin) const {
  const auto latest = latestBundle();
  auto bytes = latest ? blobs_->get(latest->name) : std::nullopt;
  if (!latest || !bytes) return std::nullopt;
  return unpackBundle(std::make_unique<MemoryStream>(std::move(*bytes)), latest->name, origin);
}

uint64_t RunFiles::trim(uint64_t quota) const {
  constexpr size_t kMostRevisions = 10;
  constexpr uint64_t kLeastOfALog = 8192;
  std::vector<StoredFile> bundles;
  std::vector<StoredFile> logs;
  uint64_t size = 0;
  for (StoredFile& file : blobs_->list(folder_)) {
    size += file.size;
    if (isBundle(file)) {
      bundles.push_back(std::move(file));
    } else if (file.name.starts_with(log({}))) {
      logs.push_back(std::move(file));
    }
  }
  std::ranges::stable_sort(logs, {}, &StoredFile::modified);
  const auto drop = [&](const StoredFile& file) {
    blobs_->remove(file.name);
    size -= file.size;
  };
  for (size_t index = 1; index + 1 < bundles.size(); ++index) {
    if (size > quota || bundles.size() - index >= kMostRevisions) drop(bundles[index]);
  }
  // Any log may be the culprit's, so each keeps its ends.
  const uint64_t others = size - sizeOfAll(logs);
  const uint64_t share = std::max<uint64_t>((quota - std::min(quota, others)) / (logs.size() + 1), kLeastOfALog);
  for (StoredFile& file : logs) {
    const auto text = size > quota && file.size > share ? blobs_->get(file.name) : std::nullopt;
    if (!text) continue;
    const std::string ends = endsOf(*text, share);
    blobs_->put(file.name, ends);
    size = size + ends.size() - std::exchange(file.size, ends.size());
  }
  for (const StoredFile& file : logs) {
    if (size > quota) drop(file);
  }
  return size;
}

}  // namespace inquest
