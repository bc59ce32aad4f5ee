#include "readers/block_scanner.h"

#include <cstring>
#include <unordered_map>

#include "base/cursor.h"
#include "base/line_count.h"
#include "readers/text_cleaner.h"
#include "readers/traceback_line.h"
#include "rules/xid_line.h"

namespace inquest {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
/// Progress reports in one block.
constexpr size_t kFlood = 100;

size_t afterLast(std::string_view text, char c) {
  const void* found = memrchr(text.data(), c, text.size());
  return found == nullptr ? 0 : static_cast<size_t>(static_cast<const char*>(found) - text.data()) + 1;
}

/// Where a second message begins inside `message`: after a progress bar, or at another rank's label.
size_t findSplice(std::string_view message) {
  size_t splice = endOfProgressBar(message).value_or(kNowhere);
  for (size_t at = message.find("[rank", 1); at < splice; at = message.find("[rank", at + 1)) {
    Cursor cursor(message.substr(at + 5));
    if (!cursor.takeWhile(isDigit).empty() && cursor.take("]:")) splice = at;
  }
  return splice < message.size() ? splice : kNowhere;
}

/// A launcher labels a line once, however often the program redraws it.
void inheritLabels(PrefixedLine& part, const PrefixedLine& whole) {
  if (part.labels != 0) return;
  part.labels = whole.labels;
  part.task = whole.task;
  part.localRank = whole.localRank;
  part.pod = whole.pod;
  if (part.node.empty() && whole.labels != 0) part.node = whole.node;
  if (whole.origin == Origin::kProgram) return;
  part.origin = whole.origin;
  part.time = whole.time;
}

}  // namespace

class BlockScanner::Pass {
 public:
  Pass(const BlockScanner& scanner, Block& block)
      : scanner_(scanner), block_(block), text_(block.text), hits_(block.hits), hasReturns_(contains(text_, "\r")) {}

  void run() {
    size_t counted = 0;
    while (!hits_.empty()) {
      const size_t hit = hits_.front().start;
      const size_t lineBegin = counted + afterLast(text_.substr(counted, hit - counted), '\n');
      lineFeeds_ += countLineFeeds(text_.substr(counted, lineBegin - counted));
      counted = std::min(text_.find('\n', hit), text_.size());
      markLine(lineBegin, counted);
      // A literal that starts with the line feed is in no message, but may be a reader's signature.
      for (; hitBefore(counted + 1); hits_ = hits_.subspan(1))
        block_.textReaders |= scanner_.triggers_[hits_.front().literal].textReaders;
    }
    block_.lineFeeds = lineFeeds_ + countLineFeeds(text_.substr(counted));
  }

 private:
  bool hitBefore(size_t end) const { return !hits_.empty() && hits_.front().start < end; }
  std::string_view between(size_t begin, size_t end) const { return text_.substr(begin, end - begin); }

  void markLine(size_t lineBegin, size_t lineEnd) {
    const size_t firstEnd =
        hasReturns_ ? lineBegin + std::min(between(lineBegin, lineEnd).find('\r'), lineEnd - lineBegin) : lineEnd;
    const PrefixedLine whole = parsePrefixes(between(lineBegin, firstEnd));
    for (size_t from = lineBegin; hitBefore(lineEnd);) {
      const size_t hit = hits_.front().start;
      size_t begin = from;
      size_t end = lineEnd;
      if (hasReturns_) {
        begin += afterLast(between(from, hit), '\r');
        end = hit + std::min(between(hit, lineEnd).substr(0, kLongestMessage).find('\r'), lineEnd - hit);
      }
      if (end - begin > kLongestMessage) {
        if (hit - begin > kLongestMessage / 2) begin = hit - kLongestMessage / 8;
        end = std::min(end, begin + kLongestMessage);
      }
      from = markMessage(begin, std::max(end, hit + 1), begin == lineBegin && end == firstEnd, whole);
    }
  }

  /// Marks the first message in the range, and returns where it ends.
  size_t markMessage(size_t begin, size_t end, bool isWhole, const PrefixedLine& whole) {
    MarkedLine& marked = block_.marked.emplace_back();
    marked.line = isWhole ? whole : parsePrefixes(between(begin, end));
    if (!isWhole) inheritLabels(marked.line, whole);
    if (!onlyProgressBefore(end)) end = cutAtSplice(marked.line, end);

    bool hasProgress = false;
    bool hasXid = false;
    patterns_.clear();
    for (; hitBefore(end); hits_ = hits_.subspan(1)) {
      const Trigger& trigger = scanner_.triggers_[hits_.front().literal];
      hasProgress |= trigger.progress;
      hasXid |= trigger.xid;
      block_.textReaders |= trigger.textReaders;
      marked.mayOpenRecord |= trigger.record;
      patterns_.insert(patterns_.end(), trigger.patterns.begin(), trigger.patterns.end());
    }
    marked.begin = static_cast<uint32_t>(begin);
    marked.end = static_cast<uint32_t>(end);
    marked.linesBefore = lineFeeds_;
    marked.firstMatch = static_cast<uint32_t>(block_.matches.size());
    if (hasXid || !patterns_.empty()) matchRules(marked.line, hasXid);
    marked.matchCount = static_cast<uint32_t>(block_.matches.size()) - marked.firstMatch;
    if (hasProgress && marked.line.origin != Origin::kKernel) marked.progress = parseProgress(marked.line.body);
    return end;
  }

  bool onlyProgressBefore(size_t end) const {
    for (const LiteralHit& hit : hits_) {
      if (hit.start >= end) break;
      const Trigger& trigger = scanner_.triggers_[hit.literal];
      if (trigger.record || !trigger.patterns.empty()) return false;
    }
    return true;
  }

  size_t cutAtSplice(PrefixedLine& line, size_t end) const {
    const size_t splice = findSplice(line.message);
    if (splice == kNowhere) return end;
    line.message = line.message.substr(0, splice);
    const auto cut = static_cast<size_t>(line.message.data() - text_.data()) + splice;
    line.body = between(static_cast<size_t>(line.body.data() - text_.data()), cut);
    return cut;
  }

  void matchRules(const PrefixedLine& line, bool hasXid) {
    if (isQuotedCode(line.message)) return;
    const RuleSet& rules = scanner_.rules_;
    if (const auto match = hasXid ? rules.matchXid(line.message) : std::nullopt) block_.matches.push_back(*match);
    std::ranges::sort(patterns_);
    patterns_.erase(std::ranges::unique(patterns_).begin(), patterns_.end());
    for (const PatternRef pattern : patterns_) {
      if (line.origin == Origin::kKernel && rules.rules()[pattern.rule].log == LogType::kJob) continue;
      if (const auto match = rules.match(pattern, line.message)) block_.matches.push_back(*match);
    }
  }

  const BlockScanner& scanner_;
  Block& block_;
  std::string_view text_;
  std::span<const LiteralHit> hits_;
  bool hasReturns_;
  uint32_t lineFeeds_ = 0;
  std::vector<PatternRef> patterns_;
};

BlockScanner::BlockScanner(const RuleSet& rules, std::span<const TextReader> textReaders)
    : rules_(rules), literals_(collectLiterals(textReaders)) {}

std::vector<std::string> BlockScanner::collectLiterals(std::span<const TextReader> textReaders) {
  std::vector<std::string> literals;
  std::unordered_map<std::string_view, size_t> indexOf;
  const auto triggerOf = [&](std::string_view literal) -> Trigger& {
    const auto [entry, isNew] = indexOf.emplace(literal, literals.size());
    if (isNew) {
      literals.emplace_back(literal);
      triggers_.emplace_back();
    }
    return triggers_[entry->second];
  };
  for (const std::string_view literal : kProgressLiterals) triggerOf(literal).progress = true;
  for (const std::string_view literal : kRecordLiterals) triggerOf(literal).record = true;
  for (const std::string_view literal : kNotFiniteLiterals) triggerOf(literal);  // a hit is enough to end a flood
  for (size_t reader = 0; reader < textReaders.size(); ++reader) {
    for (const std::string_view literal : textReaders[reader].signatures)
      triggerOf(literal).textReaders |= uint64_t{1} << reader;
  }
  triggerOf(kXidLiteral).xid = true;
  for (uint32_t rule = 0; rule < rules_.rules().size(); ++rule) {
    const auto& patterns = rules_.rules()[rule].patterns;
    for (uint32_t pattern = 0; pattern < patterns.size(); ++pattern) {
      for (const std::string& literal : patterns[pattern].literals)
        triggerOf(literal).patterns.push_back({rule, pattern});
    }
  }
  return literals;
}

std::shared_ptr<const LiteralScanner> BlockScanner::literalsTunedTo(std::string_view sample) const {
  return std::make_shared<LiteralScanner>(literals_.literals(), sample);
}

bool BlockScanner::isFlood(const Block& block) const {
  // The progress literals come first in the table.
  std::array<size_t, kProgressLiterals.size()> counts{};
  for (const LiteralHit& hit : block.hits) {
    if (hit.literal >= counts.size() || !triggers_[hit.literal].patterns.empty()) return false;
    ++counts.at(hit.literal);
  }
  // A rare word marks a rare kind of report.
  return std::ranges::all_of(counts, [](size_t count) { return count == 0 || count >= kFlood; });
}

void BlockScanner::scan(std::span<Block> blocks, const LiteralScanner* tuned) const {
  std::vector<bool> floods;
  for (Block& block : blocks) {
    cleanText(block.text);
    block.marked.clear();
    block.matches.clear();
    block.textReaders = 0;
    (tuned != nullptr ? *tuned : literals_).scan(block.text, block.hits);
    floods.push_back(isFlood(block));
  }
  bool sawManyReports = false;
  for (size_t index = 0; index < blocks.size(); ++index) {
    Block& block = blocks[index];
    if (sawManyReports && index + 1 < blocks.size() && floods[index - 1] && floods[index] && floods[index + 1]) {
      block.lineFeeds = countLineFeeds(block.text);
      continue;
    }
    Pass(*this, block).run();
    const auto reports =
        std::ranges::count_if(block.marked, [](const MarkedLine& line) { return line.progress.has_value(); });
    sawManyReports = static_cast<size_t>(reports) >= kFlood;
  }
}

}  // namespace inquest
