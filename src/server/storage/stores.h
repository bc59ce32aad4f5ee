#pragma once

#include "os/descriptor.h"
#include "store/files/part_store.h"

namespace inquest {

/// The engines that the settings choose.
struct Stores {
  /// With a `term`, no record changes once that term as the leader is over.
  explicit Stores(const Settings& settings, std::optional<int64_t> term = {});

  std::unique_ptr<Database> database;
  std::unique_ptr<BlobStore> blobs;
  std::unique_ptr<PartStore> parts;
};

inline std::string embeddedRecordsOf(const std::string& stateDir) { return serverFolder(stateDir) + "/records.db"; }

/// Keeps other servers out of the folder for as long as it is held.
Descriptor claimServerFolder(const Settings& settings);

// The cursors by which records say where their files are, and that they are an unfinished copy.
constexpr const char* kFilesHomeCursor = "files are in";
constexpr const char* kCopyingCursor = "being copied";
constexpr std::string_view kHomeInObjects = "s3";

/// As the settings have it.
std::string filesHomeOf(const Settings& settings);
/// Throws unless the records are whole, and their files are where this server would look.
void checkStores(const Stores& stores, const Settings& settings);

}  // namespace inquest
