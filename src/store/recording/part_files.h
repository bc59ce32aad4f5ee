#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// The files of a part: one writer's share of a recording. Each only grows, so a crash tears at most its end, many
// writers can share NFS, and a copy is brought up to date by its size alone. docs/state.md gives the formats.
namespace inquest {

constexpr std::string_view kEventsFile = "events.jsonl";
constexpr std::string_view kSeriesNamesFile = "series.names";
constexpr std::string_view kSeriesDataFile = "series.data";
constexpr std::string_view kSeriesIndexFile = "series.index";
constexpr std::string_view kSeriesHeadPrefix = "series.head-";
constexpr std::string_view kOutputPrefix = "output-";
constexpr std::string_view kEvidencePrefix = "evidence-";

/// Whether a part may hold a file of this name.
bool isPartFile(std::string_view name);
/// Letters, digits, '.', '_' and '-', so that it is safe in a path and a URL.
std::string asFileName(std::string_view text);

/// All of the bytes or none, and gives the size before. Closing the file each time is what shows them to other NFS
/// clients.
Result<uint64_t> appendToFile(const std::string& path, std::string_view bytes);
/// Less at the file's end, and nothing if it cannot be read.
std::string readRange(const std::string& path, uint64_t offset, size_t count);
/// 0 if it is absent.
uint64_t fileSize(const std::string& path);
uint64_t folderSize(const std::string& path);

template <typename Record>
std::string_view bytesOfRecord(const Record& record) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

/// A file of records of one size. A torn last one is left out.
template <typename Record>
std::vector<Record> readRecords(const std::string& path) {
  constexpr size_t kLargestIndex = size_t{64} << 20U;
  const std::string bytes = readRange(path, 0, kLargestIndex);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(static_cast<void*>(records.data()), bytes.data(), records.size() * sizeof(Record));
  return records;
}

}  // namespace inquest
