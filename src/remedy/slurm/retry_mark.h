#pragma once

#include <optional>
#include <string>

#include "model/retry.h"

// What a resubmitted Slurm job carries. docs/slurm.md gives the forms.
namespace inquest {

/// At the end of its comment, which the controller shows from the first moment.
struct RetryMark {
  /// The job that failed, and that attempt's submit time in seconds.
  std::string job;
  int64_t submitted = 0;
  int retries = 0;
  /// inquest has not yet released it.
  bool isHeld = false;

  bool followsSameAttempt(const RetryMark& other) const { return job == other.job && submitted == other.submitted; }
};

/// Also in a submit line.
std::optional<RetryMark> markIn(std::string_view text);
/// The owner's own words stay, and an older mark goes.
std::string commentWith(std::string_view comment, const RetryMark& mark);

/// For a --comment that a later one overrules: the accounting keeps a submit line whole and with no setting, where a
/// comment has a short limit and is kept only if the site asks.
std::string lineageAsWord(Lineage lineage);
std::optional<Lineage> lineageIn(std::string_view submitLine);

/// "4182" or "4182_3".
bool isPlainJobId(std::string_view text);

}  // namespace inquest
