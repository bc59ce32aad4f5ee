#pragma once

#include <memory>
#include <stop_token>

#include "store/files/blob_store.h"
#include "store/sql/database.h"

namespace inquest {

/// The files of the parts that were sent to a server, each of which only grows. Every fault is thrown as a StoreError.
class PartStore {
 public:
  PartStore() = default;
  PartStore(const PartStore&) = delete;
  PartStore& operator=(const PartStore&) = delete;
  virtual ~PartStore() = default;

  /// By their names.
  virtual std::vector<StoredFile> files(const std::string& part) = 0;
  /// `file` has the size before, and the time of these bytes. Gives the size now.
  virtual uint64_t append(const std::string& part, const StoredFile& file, std::string_view bytes) = 0;
  virtual void removeFile(const std::string& part, const std::string& name) = 0;
  virtual void remove(const std::string& part) = 0;
  /// A folder on this machine that has the files as they are now.
  virtual std::string folderOf(const std::string& part) = 0;

  /// Moves what has waited in the database for `stay` to the object store.
  virtual void settle(Duration /*stay*/, const std::stop_token& /*stop*/) {}
  virtual uint64_t stagedBytes() { return 0; }
  /// Removes this machine's copies of the parts that were read longest ago, but none read after `usedBefore`.
  virtual void trimCache(uint64_t /*limit*/, Instant /*usedBefore*/) {}
};

/// Objects cannot grow, so new bytes are rows at first. `cache` is a folder.
std::unique_ptr<PartStore> partsInObjects(Database& database, BlobStore& blobs, const std::string& cache);

}  // namespace inquest
