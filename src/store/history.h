#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/history.h"
#include "store/node_store.h"

namespace inquest {

/// The agent's record of one node. docs/state.md gives the format.
class HistoryFile {
 public:
  HistoryFile(const NodeStore& store, const AgentSettings& settings);

  /// An episode replaces the earlier record of itself. The cursor comes last, so it never runs ahead of what was kept.
  Result<void> append(const History& news) const;
  /// What lies between the two times, with the last state before them.
  History read(Instant from = Instant::min(), Instant to = Instant::max()) const;

  /// What the agent needs to go on: the cursor, and at most so many of this boot's latest episodes.
  History readBoot(const std::string& boot, size_t mostEpisodes) const;

 private:
  AppendLog log_;
};

/// The episodes as lines of a kernel log, for the readers.
std::string kernelLinesOf(const std::vector<Episode>& episodes, const std::string& node);

/// From the form that `stateAsJson` gives.
NodeState nodeStateOf(const Json& json);

}  // namespace inquest
