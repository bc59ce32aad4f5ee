#include <mutex>

#include <fmt/format.h>

#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "store/files/folder_parts.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

constexpr uint64_t kLargestPiece = uint64_t{16} << 20U;

/// A stretch of a file: a row with its bytes while it is staged, and then a row that names an object.
struct Piece {
  uint64_t start = 0;
  uint64_t size = 0;
  Instant written;
  std::optional<std::string> staged;

  uint64_t end() const { return start + size; }
};

uint64_t sizeInRow(const Json& row, std::string_view column) {
  return static_cast<uint64_t>(integerAt(row, column).value_or(0));
}

class ObjectParts final : public PartStore {
 public:
  ObjectParts(Database& database, BlobStore& blobs, const std::string& cache)
      : database_(database), blobs_(blobs), cache_(cache) {}

  std::vector<StoredFile> files(const std::string& part) override {
    std::vector<StoredFile> all;
    for (const Json& row : database_.run("SELECT name, max(start + size) AS size, max(written) AS written FROM pieces "
                                         "WHERE part = ? GROUP BY name ORDER BY name",
                                         part))
      all.push_back({textAt(row, "name"), sizeInRow(row, "size"), instantInRow(row, "written").value_or(Instant())});
    return all;
  }

  uint64_t append(const std::string& part, const StoredFile& file, std::string_view bytes) override {
    const bool isAdded = !database_
                              .run(
                                  "INSERT INTO pieces (part, name, start, size, written, bytes) VALUES (?, ?, ?, ?, ?, "
                                  "?) ON CONFLICT DO NOTHING RETURNING start",
                                  part, file.name, file.size, bytes.size(), file.modified, SqlValue::binary(bytes))
                              .empty();
    if (isAdded) return file.size + bytes.size();
    // Another replica took the same request.
    return static_cast<uint64_t>(countOf(
        database_.run("SELECT max(start + size) AS count FROM pieces WHERE part = ? AND name = ?", part, file.name)));
  }

  void removeFile(const std::string& part, const std::string& name) override {
    for (const Json& row : database_.run("DELETE FROM pieces WHERE part = ? AND name = ? RETURNING start, size, CASE "
                                         "WHEN bytes IS NULL THEN 1 END AS moved",
                                         part, name)) {
      if (!row.at("moved").is_null())
        blobs_.remove(keyOf(part, name, {sizeInRow(row, "start"), sizeInRow(row, "size")}));
    }
  }

  void remove(const std::string& part) override {
    blobs_.removeAll(fmt::format("parts/{}/", part));
    database_.run("DELETE FROM pieces WHERE part = ?", part);
    cache_.remove(part);
  }

  std::string folderOf(const std::string& part) override;
  void settle(Duration stay, const std::stop_token& stop) override;
  uint64_t stagedBytes() override {
    return static_cast<uint64_t>(
        countOf(database_.run("SELECT CAST(sum(size) AS BIGINT) AS count FROM pieces WHERE bytes IS NOT NULL")));
  }
  void trimCache(uint64_t limit, Instant usedBefore) override;

 private:
  /// With the size in it, no two writers can put different bytes under one key.
  static std::string keyOf(const std::string& part, const std::string& name, const Piece& piece) {
    return fmt::format("parts/{}/{}/{:012}-{}", part, name, piece.start, piece.size);
  }
  /// The leader and the API have a store each, and one cache.
  static std::mutex& turnOf(const std::string& part) {
    static std::array<std::mutex, 64> turns;
    return turns.at(std::hash<std::string>()(part) % turns.size());
  }
  std::vector<Piece> piecesAfter(const std::string& part, const std::string& name, uint64_t offset);
  /// Its bytes from `offset` on. Nothing if its object has just been joined to others.
  std::optional<std::string> bytesOf(const std::string& part, const std::string& name, const Piece& piece,
                                     uint64_t offset);
  void fetch(const std::string& part, const StoredFile& file, uint64_t have);
  void settleFile(const std::string& part, const std::string& name);

  Database& database_;
  BlobStore& blobs_;
  FolderParts cache_;
};

std::vector<Piece> ObjectParts::piecesAfter(const std::string& part, const std::string& name, uint64_t offset) {
  std::vector<Piece> pieces;
  for (const Json& row : database_.run("SELECT start, size, written, bytes FROM pieces WHERE part = ? AND name = ? AND "
                                       "start + size > ? ORDER BY start",
                                       part, name, offset))
    pieces.push_back(
        {sizeInRow(row, "start"), sizeInRow(row, "size"), instantInRow(row, "written").value_or(Instant()),
         row.at("bytes").is_null() ? std::nullopt : std::optional(std::string(row.at("bytes").as_string()))});
  return pieces;
}

std::optional<std::string> ObjectParts::bytesOf(const std::string& part, const std::string& name, const Piece& piece,
                                                uint64_t offset) {
  const auto bytes = piece.staged ? piece.staged : blobs_.get(keyOf(part, name, piece));
  if (!bytes || bytes->size() != piece.size || offset < piece.start) return std::nullopt;
  return bytes->substr(std::min(offset - piece.start, piece.size));
}

void ObjectParts::fetch(const std::string& part, const StoredFile& file, uint64_t have) {
  constexpr int kMostTries = 3;
  for (int tries = 0; have < file.size; ++tries) {
    if (tries == kMostTries)
      throw StoreError(fmt::format("the object store lacks a piece of parts/{}/{}", part, file.name));
    const std::vector<Piece> pieces = piecesAfter(part, file.name, have);
    // It has just been removed.
    if (pieces.empty() || pieces.front().start > have) return;
    for (const Piece& piece : pieces) {
      const auto bytes = have < file.size ? bytesOf(part, file.name, piece, have) : std::nullopt;
      if (!bytes) break;
      have = cache_.append(part, file, std::string_view(*bytes).substr(0, file.size - have));
    }
  }
}

std::string ObjectParts::folderOf(const std::string& part) {
  const std::scoped_lock turn(turnOf(part));
  std::vector<StoredFile> wanted = files(part);
  std::map<std::string, uint64_t> cached;
  for (const StoredFile& file : cache_.files(part)) cached[file.name] = file.size;
  // Another thread may be reading, and nothing may refer to what has not arrived.
  std::ranges::stable_sort(wanted, {}, [](const StoredFile& file) {
    return std::pair(file.name == kEventsFile, file.name == kSeriesIndexFile);
  });
  for (const StoredFile& file : wanted) {
    // As after the database was restored.
    if (cached[file.name] > file.size) cache_.removeFile(part, file.name);
    fetch(part, file, cached[file.name] > file.size ? 0 : cached[file.name]);
    cached.erase(file.name);
  }
  for (const auto& [name, size] : cached) cache_.removeFile(part, name);
  setModificationTime(cache_.folderOf(part), currentTime());
  return cache_.folderOf(part);
}

void ObjectParts::settleFile(const std::string& part, const std::string& name) {
  const std::vector<Piece> pieces = piecesAfter(part, name, 0);
  auto first = std::ranges::find_if(pieces, [](const Piece& piece) { return piece.staged.has_value(); });
  if (first == pieces.end()) return;
  uint64_t end = first->end();
  auto last = std::next(first);
  for (; last != pieces.end() && last->end() - first->start <= kLargestPiece; ++last) end = std::max(end, last->end());
  // Taking in each earlier object that is no larger keeps a file to a few, and rewrites each byte only a few times.
  while (first != pieces.begin() &&
         (std::prev(first)->end() > first->start ||
          (std::prev(first)->size <= end - first->start && end - std::prev(first)->start <= kLargestPiece)))
    --first;
  std::string bytes;
  Instant written;
  for (const Piece& piece : std::span(first, last)) {
    const auto more = bytesOf(part, name, piece, first->start + bytes.size());
    if (!more) throw StoreError(fmt::format("the object store lacks {}", keyOf(part, name, piece)));
    bytes += *more;
    written = std::max(written, piece.written);
  }
  const Piece joined{first->start, bytes.size()};
  const std::string key = keyOf(part, name, joined);
  blobs_.put(key, bytes);
  database_.transact(
      [&] {
        if (!database_
                 .run("DELETE FROM pieces WHERE part = ? AND name = ? AND start >= ? AND start + size <= ? RETURNING "
                      "start",
                      part, name, joined.start, joined.end())
                 .empty())
          database_.run("INSERT INTO pieces (part, name, start, size, written) VALUES (?, ?, ?, ?, ?)", part, name,
                        joined.start, joined.size, written);
      },
      /*isDurable=*/true);
  for (const Piece& piece : std::span(first, last)) {
    if (!piece.staged && keyOf(part, name, piece) != key) blobs_.remove(keyOf(part, name, piece));
  }
}

void ObjectParts::settle(Duration stay, const std::stop_token& stop) {
  constexpr uint64_t kEnoughForAnObject = uint64_t{1} << 20U;
  const Instant now = currentTime();
  // A head is removed after two of its ten minutes, so only the last ones need ever be moved.
  const JsonArray rows = database_.run(
      "SELECT part, name FROM pieces WHERE bytes IS NOT NULL GROUP BY part, name"
      " HAVING min(written) < CASE WHEN name LIKE 'series.head-%' THEN ? ELSE ? END OR sum(size) > ?",
      now - 3 * stay, now - stay, kEnoughForAnObject);
  // One damaged file must not keep all the others in the database.
  constexpr int kMostFailures = 5;
  std::string problem;
  for (int failures = 0; const Json& row : rows) {
    if (stop.stop_requested() || failures == kMostFailures) break;
    try {
      settleFile(textAt(row, "part"), textAt(row, "name"));
      failures = 0;
    } catch (const StoreError& error) {
      problem = error.what();
      ++failures;
    }
  }
  if (!problem.empty()) throw StoreError(problem);
}

void ObjectParts::trimCache(uint64_t limit, Instant usedBefore) {
  std::vector<StoredFile> copies;
  for (const std::string& part : namesIn(cache_.root()))
    copies.push_back(
        {part, folderSize(cache_.folderOf(part)), modificationTime(cache_.folderOf(part)).value_or(Instant())});
  std::ranges::sort(copies, {}, &StoredFile::modified);
  uint64_t size = sizeOfAll(copies);
  for (const StoredFile& copy : copies) {
    const std::scoped_lock turn(turnOf(copy.name));
    if (size <= limit || modificationTime(cache_.folderOf(copy.name)) > usedBefore) continue;
    cache_.remove(copy.name);
    size -= copy.size;
  }
}

}  // namespace

std::unique_ptr<PartStore> partsInObjects(Database& database, BlobStore& blobs, const std::string& cache) {
  return std::make_unique<ObjectParts>(database, blobs, cache);
}

}  // namespace inquest
