#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnosis/usage/signals.h"

namespace inquest::slow {

/// A rank is slow when its own work takes this many times as long as its peers'.
constexpr double kSlowRatio = 1.2;

/// Ranks that do the same work, in order.
struct PeerGroup {
  /// Nothing if the program did not name it.
  std::optional<int> stage;
  std::vector<const RankSignals*> ranks;
};

/// By pipeline stage. Where none is named, ranks that are laid out as a stage is and are slow together count as one.
std::vector<PeerGroup> peerGroupsOf(const Signals& signals);

/// A whole group that has more to do than the others.
std::optional<Lead> findHeavyStage(const Signals& signals, const std::vector<PeerGroup>& groups);

}  // namespace inquest::slow
