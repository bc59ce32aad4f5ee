#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "model/action.h"
#include "model/gap.h"
#include "report/text_page.h"

namespace inquest {

/// inquest.plan/v1
Json planAsJson(const Plan& plan);
std::string planAsText(const Plan& plan, TextStyle style);

struct FleetStatus {
  std::vector<NodeStatus> held;
  /// Each with its node.
  std::vector<std::pair<std::string, NodeStatus>> heldDevices;
  /// Each node's last entry, where that is a drain that was only observed, or refused.
  std::vector<JournalEntry> wouldHold;
  std::vector<std::pair<std::string, Silence>> silences;
  /// The oldest first.
  std::vector<JournalEntry> journal;
  std::vector<Gap> gaps;
};

/// inquest.status/v1
Json statusAsJson(const FleetStatus& status);
std::string statusAsText(const FleetStatus& status, TextStyle style);

JsonObject journalEntryJson(const JournalEntry& entry);
JsonObject silenceJson(const std::string& node, const Silence& silence);
std::string describeSilence(const std::string& node, const Silence& silence);

}  // namespace inquest
