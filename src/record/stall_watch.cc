#include "record/stall_watch.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

std::optional<Stall> findStall(const ProgressSeries::Latest& progress, std::optional<Instant> lastSign,
                               Duration stallAfter, Instant now) {
  constexpr int kFewestSteps = 3;
  if (!progress.time || progress.reports < kFewestSteps || now - lastSign.value_or(*progress.time) <= stallAfter ||
      now - *progress.time <= std::max(stallAfter, 3 * progress.longestPause))
    return std::nullopt;
  return Stall{*progress.time, fmt::format("No progress and no output for {}, since step {}",
                                           formatSpan(now - *progress.time), withThousands(progress.step.value_or(0)))};
}

}  // namespace inquest
