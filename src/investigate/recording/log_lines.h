#pragma once

#include "investigate/recording/run_logs.h"

namespace inquest {

struct ShownLine {
  const RunLog* log = nullptr;
  uint64_t number = 0;
  std::optional<Instant> time;
  std::string text;
};

/// Empty fields match any line.
struct LineFilter {
  /// In any case.
  std::string text;
  std::string source;
  std::string node;
  std::string pod;
  std::string container;
  std::optional<int> rank;
};

struct LinePlace {
  size_t log = 0;
  uint64_t line = 0;
};

struct FoundLines {
  std::vector<ShownLine> lines;
  /// Where to go on, if there may be more.
  std::optional<LinePlace> next;
};

std::vector<ShownLine> readLines(const RunLog& log, uint64_t from, size_t count);
uint64_t lastLineOf(const RunLog& log);
/// The first line that came at or after the time, else the last. Nothing if its lines have no times.
std::optional<uint64_t> lineAtTime(const RunLog& log, Instant time);

/// It stops early after ten seconds.
FoundLines searchLines(std::span<const RunLog> logs, const LineFilter& filter, LinePlace from, size_t limit);

JsonArray linesAsJson(std::span<const ShownLine> lines, bool redacts);

}  // namespace inquest
