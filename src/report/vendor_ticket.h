#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.h"

namespace inquest {

constexpr std::string_view kTicketFile = "ticket.md";
constexpr std::string_view kTicketBundleFile = "evidence.tar.gz";

struct TicketEvent {
  std::optional<Instant> time;
  std::string text;
};

/// What a vendor asks before a repair. It has no place for the name of a host or a user.
struct VendorTicket {
  Instant written;
  Cause cause = Cause::kGpuUnhealthy;
  std::string title;
  Confidence confidence = Confidence::kPossible;
  std::optional<Instant> time;
  Device device;
  std::string serial;
  /// The driver's counts and flags, by their names in the snapshot.
  std::vector<std::pair<std::string, std::string>> readings;
  std::vector<TicketEvent> xids;
  std::vector<TicketEvent> history;
  /// Sentences.
  std::vector<std::string> unknowns;
};

std::string ticketAsMarkdown(const VendorTicket& ticket);

}  // namespace inquest
