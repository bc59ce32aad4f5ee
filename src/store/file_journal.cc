#include "store/file_journal.h"

#include "os/small_files.h"
#include "store/node_store.h"
#include "store/state_json.h"

namespace inquest {
namespace {

AppendLog journalOfRuns(const Settings& settings) { return {settings.stateDir + "/journal.jsonl", size_t{2} << 20U}; }

}  // namespace

Result<void> FileJournal::note(const JournalEntry& entry, const Plan& /*plan*/) {
  // The executor of Slurm's drains writes to the same place itself.
  if (const auto kind = enumNamed<StepKind>(entry.action); kind && systemOf(*kind) == StepSystem::kSlurmNodes)
    return {};
  if (!entry.node.empty()) return NodeStore(settings_, entry.node).note(entry);
  return makeOwnFolder(settings_.stateDir).and_then([&] {
    return journalOfRuns(settings_).append(JsonArray(1, journalEntryAsJson(entry)));
  });
}

std::vector<JournalEntry> FileJournal::entriesOfRuns() const {
  std::vector<JournalEntry> entries;
  journalOfRuns(settings_).read([&](const Json& record) {
    if (auto entry = journalEntryOf(record)) entries.push_back(std::move(*entry));
  });
  return entries;
}

std::vector<JournalEntry> FileJournal::since(Instant time) {
  std::vector<JournalEntry> entries = entriesOfRuns();
  for (const std::string& node : NodeStore::nodesIn(settings_))
    std::ranges::copy(NodeStore(settings_, node).journal(), std::back_inserter(entries));
  std::erase_if(entries, [&](const JournalEntry& entry) { return entry.time < time; });
  std::ranges::sort(entries);
  return entries;
}

}  // namespace inquest
