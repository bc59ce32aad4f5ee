#include "investigate/recording/log_lines.h"

#include <re2/re2.h>

#include "base/line_count.h"
#include "base/parallel.h"
#include "base/text.h"
#include "os/machine.h"
#include "readers/document.h"
#include "readers/line_prefix.h"
#include "readers/text_cleaner.h"
#include "redact/redact.h"

namespace inquest {
namespace {

/// One segment of a log in memory, or the whole of a log that is a text.
class LogPiece {
 public:
  LogPiece(const RunLog& log, size_t index) : log_(log) {
    if (log.text) return;
    own_ = log.segments[index].text();
    marks_ = log.segments[index].marks();
    line_ = log.segments[index].firstLine;
  }

  static size_t countIn(const RunLog& log) { return log.text ? 1 : log.segments.size(); }
  /// Whether all its lines are before that one.
  static bool endsBefore(const RunLog& log, size_t index, uint64_t line) {
    return index + 1 < log.segments.size() && log.segments[index + 1].firstLine <= line;
  }

  void skipToLine(uint64_t line) {
    while (line_ < line && !atEnd()) skipLine();
  }

  /// To the start of the next line that holds a match.
  void skipToMatch(const RE2& pattern) {
    re2::StringPiece hit;
    if (!pattern.Match(text(), offset_, text().size(), RE2::UNANCHORED, &hit, 1)) {
      offset_ = text().size();
      return;
    }
    const std::string_view passed = text().substr(offset_, static_cast<size_t>(hit.data() - text().data()) - offset_);
    line_ += countLineFeeds(passed);
    offset_ += passed.rfind('\n') + 1;
  }

  bool atEnd() const { return offset_ >= text().size(); }
  uint64_t number() const { return line_; }
  std::string_view line() const { return text().substr(offset_, text().find('\n', offset_) - offset_); }
  void skipLine() {
    offset_ += line().size() + 1;
    ++line_;
  }

  ShownLine shown() const {
    constexpr size_t kLongestShown = 4000;
    std::string_view words = line();
    ShownLine result{&log_, line_};
    if (const auto after = std::ranges::upper_bound(marks_, offset_, {}, &OutputMark::offset);
        after != marks_.begin()) {
      result.time = Instant(Duration(std::prev(after)->time));
    } else if (const std::string_view stamp = words.substr(0, words.find(' ')); stamp.ends_with('Z')) {
      result.time = instantAt(Json(stamp), "");
      if (result.time) words.remove_prefix(std::min(stamp.size() + 1, words.size()));
    }
    while (words.ends_with('\r')) words.remove_suffix(1);
    // A terminal would show only the last drawing of a progress bar.
    result.text = shortened(words.substr(words.rfind('\r') + 1), kLongestShown);
    return result;
  }

  bool standsForCut() const { return log_.isCut && line().empty(); }

 private:
  std::string_view text() const { return log_.text ? *log_.text : own_; }

  const RunLog& log_;
  std::string own_;
  std::vector<OutputMark> marks_;
  size_t offset_ = 0;
  uint64_t line_ = 1;
};

bool logMayFit(const RunLog& log, const LineFilter& filter) {
  const auto fits = [](const std::string& wanted, const std::string& own) { return wanted.empty() || wanted == own; };
  // A log of several ranks or nodes names them on each line.
  return fits(filter.source, log.source) && fits(filter.pod, log.pod) && fits(filter.container, log.container) &&
         (fits(filter.node, log.node) || (log.node.empty() && log.isOutput)) &&
         (!filter.rank || log.rank == filter.rank || (!log.rank && log.isOutput));
}

bool lineFits(const RunLog& log, std::string_view text, const LineFilter& filter) {
  const bool needsRank = filter.rank && !log.rank;
  const bool needsNode = !filter.node.empty() && log.node.empty();
  if (!needsRank && !needsNode) return true;
  const PrefixedLine line = parsePrefixes(text);
  return (!needsRank || filter.rank == (line.rank == PrefixedLine::kUnknown ? line.task : line.rank)) &&
         (!needsNode || line.node == filter.node);
}

std::vector<ShownLine> searchPiece(const RunLog& log, size_t index, const LineFilter& filter, uint64_t from,
                                   size_t limit) {
  // One for each thread, since they would wait for a shared one's lock.
  RE2::Options options(RE2::Latin1);
  options.set_literal(true);
  options.set_case_sensitive(false);
  const RE2 pattern(filter.text, options);
  std::vector<ShownLine> lines;
  LogPiece piece(log, index);
  for (piece.skipToLine(from); !piece.atEnd() && lines.size() < limit; piece.skipLine()) {
    if (!filter.text.empty()) piece.skipToMatch(pattern);
    if (piece.atEnd()) break;
    if (!piece.standsForCut() && lineFits(log, piece.line(), filter)) lines.push_back(piece.shown());
  }
  return lines;
}

}  // namespace

std::vector<ShownLine> readLines(const RunLog& log, uint64_t from, size_t count) {
  std::vector<ShownLine> lines;
  for (size_t index = 0; index < LogPiece::countIn(log) && lines.size() < count; ++index) {
    if (LogPiece::endsBefore(log, index, from)) continue;
    LogPiece piece(log, index);
    for (piece.skipToLine(from); !piece.atEnd() && lines.size() < count; piece.skipLine()) {
      if (!piece.standsForCut()) lines.push_back(piece.shown());
    }
  }
  return lines;
}

uint64_t lastLineOf(const RunLog& log) {
  if (!log.text)
    return log.segments.empty() ? 0 : log.segments.back().firstLine + countLineFeeds(log.segments.back().text()) - 1;
  return countLineFeeds(*log.text) + (log.text->empty() || log.text->ends_with('\n') ? 0U : 1U);
}

std::optional<uint64_t> lineAtTime(const RunLog& log, Instant time) {
  const int64_t wanted = time.time_since_epoch().count();
  const auto endsEarlier = [&](const OutputSegment& segment) {
    const std::vector<OutputMark> marks = segment.marks();
    return marks.empty() || marks.back().time < wanted;
  };
  if (!log.text) {
    const auto segment = std::ranges::partition_point(log.segments, endsEarlier);
    if (segment == log.segments.end()) return lastLineOf(log);
    const std::vector<OutputMark> marks = segment->marks();
    const auto mark = std::ranges::lower_bound(marks, wanted, {}, &OutputMark::time);
    return segment->firstLine + (mark == marks.end() ? 0 : mark->lines);
  }
  std::optional<uint64_t> last;
  for (LogPiece piece(log, 0); !piece.atEnd(); piece.skipLine()) {
    const auto own = piece.standsForCut() ? std::nullopt : piece.shown().time;
    if (own) last = piece.number();
    if (own >= time) break;
  }
  return last;
}

FoundLines searchLines(std::span<const RunLog> logs, const LineFilter& filter, LinePlace from, size_t limit) {
  constexpr size_t kMostThreads = 8;
  constexpr size_t kPiecesAtOnce = 16;
  std::vector<std::pair<size_t, size_t>> pieces;
  for (size_t log = from.log; log < logs.size(); ++log) {
    for (size_t index = 0; index < LogPiece::countIn(logs[log]) && logMayFit(logs[log], filter); ++index) {
      if (log > from.log || !LogPiece::endsBefore(logs[log], index, from.line)) pieces.emplace_back(log, index);
    }
  }
  const Instant deadline = currentTime() + std::chrono::seconds(10);
  FoundLines found;
  for (std::span rest(pieces); !rest.empty();) {
    if (const auto [log, index] = rest.front(); currentTime() > deadline) {
      found.next = {log, logs[log].text ? 1 : logs[log].segments[index].firstLine};
      break;
    }
    std::vector<std::vector<ShownLine>> hits(std::min(rest.size(), kPiecesAtOnce));
    forEachInParallel(hits.size(), std::min(usableCores(), kMostThreads), [&](size_t task) {
      const auto [log, index] = rest[task];
      hits[task] = searchPiece(logs[log], index, filter, log == from.log ? from.line : 0, limit + 1);
    });
    rest = rest.subspan(hits.size());
    for (std::vector<ShownLine>& lines : hits) std::ranges::move(lines, std::back_inserter(found.lines));
    if (found.lines.size() > limit) {
      found.next = {static_cast<size_t>(found.lines[limit].log - logs.data()), found.lines[limit].number};
      found.lines.resize(limit);
      break;
    }
  }
  return found;
}

JsonArray linesAsJson(std::span<const ShownLine> lines, bool redacts) {
  // Together, since a private key spans lines.
  std::string all;
  for (const ShownLine& line : lines) all.append(line.text).append(1, '\n');
  dropEscapes(all);
  if (redacts) all = redactSecrets(all);
  const auto texts = split(all, '\n');
  size_t index = 0;
  return jsonArray(lines, [&](const ShownLine& line) {
    return JsonObject{
        {"source", line.log->source}, {"line", line.number}, {"time", orNull(line.time)}, {"text", texts.at(index++)}};
  });
}

}  // namespace inquest
