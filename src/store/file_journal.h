#pragma once

#include "model/action.h"

namespace inquest {

/// The journal of what commands do, in the state folder: a node's steps with that node, and the others in one file.
class FileJournal final : public Journal {
 public:
  explicit FileJournal(const Settings& settings) : settings_(settings) {}

  Result<void> note(const JournalEntry& entry, const Plan& plan) override;
  std::vector<JournalEntry> since(Instant time) override;
  /// Those that belong to no node.
  std::vector<JournalEntry> entriesOfRuns() const;

 private:
  const Settings& settings_;
};

}  // namespace inquest
