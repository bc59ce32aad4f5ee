#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "store/store_error.h"

namespace inquest {

inline std::string serverFolder(const std::string& stateDir) { return stateDir + "/server"; }

struct StoredFile {
  std::string name;
  uint64_t size = 0;
  Instant modified;
};

inline uint64_t sizeOfAll(const std::vector<StoredFile>& files) {
  uint64_t size = 0;
  for (const StoredFile& file : files) size += file.size;
  return size;
}

/// Whole files by their keys, which are paths. Every fault is thrown as a StoreError.
class BlobStore {
 public:
  BlobStore() = default;
  BlobStore(const BlobStore&) = delete;
  BlobStore& operator=(const BlobStore&) = delete;
  virtual ~BlobStore() = default;

  /// It appears whole or not at all.
  virtual void put(const std::string& key, std::string_view bytes) = 0;
  /// Nothing only if there is no such file.
  virtual std::optional<std::string> get(const std::string& key) = 0;
  virtual void remove(const std::string& key) = 0;
  /// All under a folder, whose key ends with '/', by their keys.
  virtual std::vector<StoredFile> list(const std::string& folder) = 0;

  virtual void removeAll(const std::string& folder) {
    for (const StoredFile& file : list(folder)) remove(file.name);
  }
};

class FolderBlobs final : public BlobStore {
 public:
  explicit FolderBlobs(const std::string& root) : root_(root + "/") {}

  void put(const std::string& key, std::string_view bytes) override;
  std::optional<std::string> get(const std::string& key) override;
  void remove(const std::string& key) override;
  std::vector<StoredFile> list(const std::string& folder) override;
  void removeAll(const std::string& folder) override;

 private:
  std::string root_;
};

}  // namespace inquest
