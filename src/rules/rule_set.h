#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/rule.h"
#include "rules/advice_template.h"

namespace inquest {

// The rules that code finds.
constexpr std::string_view kUnknownExceptionRule = "python.exception";
constexpr std::string_view kCutTracebackRule = "python.cut_traceback";
constexpr std::string_view kFlightAbsenceRule = "flight.absent";
constexpr std::string_view kFlightMismatchRule = "flight.mismatch";
constexpr std::string_view kRecordedStallRule = "run.stalled";
constexpr std::string_view kNanLossRule = "progress.nan_loss";
constexpr std::string_view kMismatchedTimeoutsRule = "collective.different_operations";

/// One of a rule's patterns, by their places in the rule set.
struct PatternRef {
  uint32_t rule = 0;
  uint32_t pattern = 0;

  auto operator<=>(const PatternRef&) const = default;
};

struct RuleMatch {
  const Rule* rule = nullptr;
  uint32_t pattern = 0;
  /// Its place in the message.
  uint32_t start = 0;
  uint32_t length = 0;
};

/// Rules, ready to match. An expression is compiled when a line first needs it, since most never are.
/// Safe to use from several threads.
class RuleSet {
 public:
  explicit RuleSet(RuleBook book);
  RuleSet(const RuleSet&) = delete;
  RuleSet& operator=(const RuleSet&) = delete;
  ~RuleSet();

  const std::vector<Rule>& rules() const { return book_.rules; }
  const Rule* find(std::string_view id) const;
  /// For the ids that code names; the built-in rules always hold them.
  const Rule& require(std::string_view id) const;
  const DraDriver* draDriver(std::string_view name) const;
  const CauseGuide& guide(Cause cause) const;

  /// The rules for a code in the order they are tried, without the fallback for unknown codes.
  std::vector<const Rule*> rulesForCode(CodeFamily family, uint32_t code) const;
  /// The rule that needs nothing but the code, else the fallback.
  const Rule* plainRuleForCode(CodeFamily family, uint32_t code) const;

  std::optional<RuleMatch> match(PatternRef pattern, std::string_view message) const;
  /// For the odd text that did not go through the scanner.
  std::vector<RuleMatch> matchAll(std::string_view message) const;
  std::optional<RuleMatch> matchXid(std::string_view message) const;

  /// The match that decides what a line means, leaving context aside. `traceback` is the text above the line.
  std::optional<RuleMatch> winner(std::span<const RuleMatch> matches, std::string_view traceback) const;

  /// Whether the rule's condition on the enclosing traceback holds.
  bool fitsTraceback(const Rule& rule, std::string_view traceback) const;

  /// The named groups of a match; for an Xid also `pci` and `code`. Costs far more than matching.
  Fields capture(const RuleMatch& match, std::string_view message) const;
  /// Whether the pattern's groups say which process or device the line is about.
  static bool namesSubject(const RuleMatch& match);

 private:
  class LazyExpression;
  struct Compiled;

  const Compiled& compiledOf(const Rule& rule) const;
  std::optional<RuleMatch> matchPattern(const Rule& rule, uint32_t pattern, std::string_view text) const;
  std::optional<RuleMatch> matchCodeRule(const Rule& rule, std::string_view detail) const;

  RuleBook book_;
  std::vector<Compiled> compiled_;
  std::unordered_map<std::string_view, const Rule*> byId_;
  std::map<std::pair<CodeFamily, uint32_t>, std::vector<const Rule*>> byCode_;
  std::map<CodeFamily, std::vector<const Rule*>> forAnyCode_;
};

/// The message, without its start if the match is far into it.
std::string excerptOf(const RuleMatch& match, std::string_view message);

/// The process that a pattern's groups name.
Subject subjectOf(const Fields& fields);

/// Whether `a` says more about a line or an exception than `b` does.
bool outranks(const RuleMatch& a, const RuleMatch& b);

}  // namespace inquest
