#include "server/storage/stores.h"

#include <random>

#include <fmt/format.h>

#include "os/small_files.h"
#include "os/stop_signal.h"
#include "s3/bucket.h"
#include "store/files/folder_parts.h"
#include "store/record_store.h"

namespace inquest {

Stores::Stores(const Settings& settings, std::optional<int64_t> term)
    : database(settings.store.postgres.empty() ? openSqlite(embeddedRecordsOf(settings.stateDir))
                                               : openPostgres(settings.store, term)) {
  const std::string folder = serverFolder(settings.stateDir);
  if (settings.store.s3.url.empty()) {
    blobs = std::make_unique<FolderBlobs>(folder);
    parts = std::make_unique<FolderParts>(folder + "/parts");
  } else {
    blobs = std::make_unique<Bucket>(settings.store.s3, settings.path);
    parts = partsInObjects(*database, *blobs, folder + "/cache");
  }
}

Descriptor claimServerFolder(const Settings& settings) {
  const std::string folder = serverFolder(settings.stateDir);
  orThrow(makeOwnFolder(folder));
  return orThrow(lockFile(folder + "/server.lock", std::chrono::seconds(5)));
}

std::string filesHomeOf(const Settings& settings) {
  if (!settings.store.s3.url.empty()) return std::string(kHomeInObjects);
  if (settings.store.postgres.empty()) return "folder";
  // Every replica may have a folder of the same path.
  FolderBlobs folder(serverFolder(settings.stateDir));
  if (!folder.get("folder-id"))
    folder.put("folder-id", fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()()));
  return "folder " + folder.get("folder-id").value_or("");
}

void checkStores(const Stores& stores, const Settings& settings) {
  RecordStore records(*stores.database);
  const std::string wanted = filesHomeOf(settings);
  if (!records.cursor(kCopyingCursor).empty())
    throw StoreError("the store is a copy that was not finished; run the `inquest store` command again");
  const bool hasRuns = records.rangeOfNumbers().second > 0;
  if (records.cursor(kFilesHomeCursor).empty()) {
    records.transact(
        [&] {
          if (records.cursor(kFilesHomeCursor).empty())
            records.setCursor(kFilesHomeCursor, hasRuns ? "folder" : wanted);
        },
        /*isDurable=*/true);
  }
  const std::string home = records.cursor(kFilesHomeCursor);
  if (home == kHomeInObjects && home != wanted)
    throw StoreError("the records' files are in an object store; set s3.url");
  if (home != wanted)
    throw StoreError(wanted == kHomeInObjects
                         ? "the records' files are still in a server's folder; run `inquest store move` there"
                         : "the records' files are in another server's folder; several replicas need s3.url");
  if (!hasRuns && stores.database->isShared() && modificationTime(embeddedRecordsOf(settings.stateDir)))
    say("PostgreSQL has no runs, and this folder has an embedded store; `inquest store move` would have brought it "
        "along");
}

}  // namespace inquest
