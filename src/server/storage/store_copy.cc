#include "server/storage/store_copy.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "server/access.h"
#include "server/node_reports.h"
#include "server/remedies/server_journal.h"
#include "server/storage/stores.h"
#include "store/lease.h"
#include "store/recording/part_files.h"
#include "store/sql/table_copy.h"

namespace inquest {
namespace {

class StoreCopy {
 public:
  StoreCopy(const Stores& from, const Stores& to) : from_(from), to_(to), target_(*to.database) {}

  bool targetIsUsed() {
    return target_.cursor(kCopyingCursor).empty() &&
           (target_.rangeOfNumbers().second > 0 || !IncidentStore(*to_.database).list({}, 1).empty());
  }

  void copyRecords(bool withPieces) {
    if (targetIsUsed()) throw StoreError("the store to copy into has records already; name an empty one");
    target_.setCursor(kCopyingCursor, "yes");
    to_.database->run("DELETE FROM pieces");
    from_.database->readAtOneMoment([&] {
      if (!RecordStore(*from_.database).cursor(kCopyingCursor).empty())
        throw StoreError("the store to copy from is itself a copy that was not finished");
      for (const StoredTable& table : kStoredTables) copyTable(*from_.database, *to_.database, table, kCopyingCursor);
      if (withPieces) copyTable(*from_.database, *to_.database, {"pieces", "part,name,start"}, {});
    });
  }

  void copyBlobs() {
    for (const std::string folder : {"runs/", kReportsFolder}) {
      for (const StoredFile& file : from_.blobs->list(folder)) {
        // Retention may have removed it meanwhile.
        const auto bytes = from_.blobs->get(file.name);
        if (!bytes) continue;
        to_.blobs->put(file.name, *bytes);
        if (to_.blobs->get(file.name) != bytes) throw StoreError(file.name + " was not read back as it was written");
        count(bytes->size());
      }
    }
  }

  /// `ofOwn` means those that lie among this machine's own recordings, which become parts like any other.
  void copyParts(bool ofSent, bool ofOwn) {
    for (std::string last;;) {
      const JsonArray rows =
          to_.database->run("SELECT id, folder, sender FROM parts WHERE id > ? ORDER BY id LIMIT 20", last);
      if (rows.empty()) break;
      for (const Json& row : rows) {
        last = textAt(row, "id");
        const bool isOwn = textAt(row, "sender").empty();
        if (isOwn ? ofOwn : ofSent) copyPart(last, isOwn ? textAt(row, "folder") : from_.parts->folderOf(last));
        // A running server may have given its series away since the records were read.
        if (const auto now = RecordStore(*from_.database).part(last); now && now->hasMovedSeries)
          target_.settleSeries(*now, currentTime());
      }
      to_.parts->settle(-std::chrono::hours(1), {});
      from_.parts->trimCache(0, Instant::max());
    }
    if (ofOwn) to_.database->run("UPDATE parts SET sender = ?, folder = '' WHERE sender = ''", kOperator);
  }

  JsonObject finish(const Settings& settings) {
    target_.transact(
        [&] {
          target_.setCursor(kFilesHomeCursor, filesHomeOf(settings));
          target_.setCursor(kCopyingCursor, {});
        },
        /*isDurable=*/true);
    return {{"schema", "inquest.store_copy/v1"},
            {"runs", countOf(to_.database->run("SELECT count(*) AS count FROM runs"))},
            {"files", files_},
            {"bytes", bytes_}};
  }

  RecordStore& target() { return target_; }

 private:
  void copyPart(const std::string& part, const std::string& folder) {
    constexpr size_t kPiece = size_t{4} << 20U;
    std::map<std::string, uint64_t> copied;
    for (const StoredFile& file : to_.parts->files(part)) copied[file.name] = file.size;
    for (const StoredFile& file : FolderBlobs(folder).list({})) {
      if (!isPartFile(file.name)) continue;
      for (uint64_t size = copied[file.name]; size < file.size;) {
        const std::string bytes = readRange(fmt::format("{}/{}", folder, file.name), size, kPiece);
        if (bytes.empty() && modificationTime(fmt::format("{}/{}", folder, file.name)))
          throw StoreError(fmt::format("{}/{} cannot be read", folder, file.name));
        if (bytes.empty()) break;
        size = to_.parts->append(part, {file.name, size, file.modified}, bytes);
      }
      count(file.size);
    }
  }
  void count(uint64_t size) {
    ++files_;
    bytes_ += size;
  }

  const Stores& from_;
  const Stores& to_;
  RecordStore target_;
  uint64_t files_ = 0;
  uint64_t bytes_ = 0;
};

Settings embeddedIn(const std::string& folder) { return {.stateDir = folder}; }

void requireEmbedded(const std::string& folder) {
  if (!modificationTime(embeddedRecordsOf(folder)))
    throw StoreError(fmt::format("there is no store at {}", embeddedRecordsOf(folder)));
}

void requireNoLeader(const Stores& stores) {
  if (const std::string leader = stores.database->isShared() ? leaderOf(*stores.database) : ""; !leader.empty())
    throw StoreError(fmt::format("a server on {} is using the store; stop every replica first", leader));
}

JsonObject moveToConfigured(const Settings& settings) {
  const StoreSettings& engines = settings.store;
  if (engines.postgres.empty() && engines.s3.url.empty())
    throw StoreError("there is nowhere to move to; set postgres.url, s3.url or both");
  const Descriptor lock = claimServerFolder(settings);
  if (engines.postgres.empty()) requireEmbedded(settings.stateDir);
  const Stores to(settings);
  requireNoLeader(to);
  Settings source = settings;
  source.store.s3 = {};
  RecordStore target(*to.database);
  // An earlier move may have brought the records, and left their files.
  const bool hasRecords = engines.postgres.empty() || (target.cursor(kFilesHomeCursor) == filesHomeOf(source) &&
                                                       target.rangeOfNumbers().second > 0);
  if (!hasRecords) {
    requireEmbedded(settings.stateDir);
    source.store.postgres.clear();
  }
  const Stores from(source);
  const bool wasInObjects = RecordStore(*from.database).cursor(kFilesHomeCursor) == kHomeInObjects;
  if (wasInObjects && engines.s3.url.empty()) throw StoreError("the records' files are in an object store; set s3.url");
  StoreCopy copy(from, to);
  if (!hasRecords) copy.copyRecords(/*withPieces=*/wasInObjects);
  const bool movesFiles = !wasInObjects && !engines.s3.url.empty();
  if (movesFiles) copy.copyBlobs();
  copy.copyParts(movesFiles, /*ofOwn=*/!hasRecords);
  return copy.finish(settings);
}

JsonObject copyWhole(const Stores& from, const Settings& target, bool pauses) {
  const Descriptor lock = claimServerFolder(target);
  const Stores to(target);
  requireNoLeader(to);
  StoreCopy copy(from, to);
  if (copy.target().cursor(kCopyingCursor).empty() && !copy.targetIsUsed() && !to.blobs->list("runs/").empty())
    throw StoreError("the store to copy into has the files of other records; name an empty folder or s3.prefix");
  // First, since a file is written before the record that names it.
  copy.copyRecords(/*withPieces=*/false);
  copy.copyBlobs();
  copy.copyParts(/*ofSent=*/true, /*ofOwn=*/true);
  // The journal lacks whatever was done after the backup.
  if (pauses) copy.target().setCursor(kPausedCursor, "inquest store restore");
  return copy.finish(target);
}

Result<JsonObject> withStoreErrors(const std::function<JsonObject()>& work) {
  try {
    return work();
  } catch (const StoreError& error) {
    return failure(error.what());
  }
}

}  // namespace

Result<JsonObject> moveStore(const Settings& settings) {
  return withStoreErrors([&] { return moveToConfigured(settings); });
}

Result<JsonObject> backUpStore(const Settings& settings, const std::string& folder) {
  return withStoreErrors([&] {
    if (settings.store.postgres.empty()) requireEmbedded(settings.stateDir);
    Stores from(settings);
    checkStores(from, settings);
    // A running server's cache is not to be touched.
    if (!settings.store.s3.url.empty())
      from.parts = partsInObjects(*from.database, *from.blobs, serverFolder(folder) + "/cache");
    return copyWhole(from, embeddedIn(folder), /*pauses=*/false);
  });
}

Result<JsonObject> restoreStore(const Settings& settings, const std::string& folder) {
  return withStoreErrors([&] {
    requireEmbedded(folder);
    const Stores from(embeddedIn(folder));
    checkStores(from, embeddedIn(folder));
    return copyWhole(from, settings, /*pauses=*/true);
  });
}

}  // namespace inquest
