#pragma once

#include "bundle/bundle.h"
#include "store/files/blob_store.h"

namespace inquest {

/// The files of one recorded run: a bundle for each revision of its verdict, the latest report, and saved logs.
class RunFiles {
 public:
  RunFiles(BlobStore& blobs, const std::string& id);

  // Their keys.
  std::string bundle(int revision) const;
  std::string report() const { return folder_ + "report.json"; }
  std::string log(const std::string& name) const { return folder_ + "logs/" + name; }

  std::optional<StoredFile> latestBundle() const;
  /// Nothing if there is none.
  Result<std::optional<Bundle>> readLatestBundle(BundleOrigin origin) const;
  /// Null if there is none.
  Json readReport() const { return parseJson(blobs_->get(report()).value_or("")); }

  /// Removes older revisions, then the middles of the logs, then the oldest logs, until it fits. The first and the
  /// latest bundle always stay. Gives its size.
  uint64_t trim(uint64_t quota) const;
  void remove() const { blobs_->removeAll(folder_); }

 private:
  bool isBundle(const StoredFile& file) const {
    return file.name.starts_with(folder_ + "revision-") && file.name.ends_with(".tar.gz");
  }

  BlobStore* blobs_;
  std::string folder_;
};

}  // namespace inquest
