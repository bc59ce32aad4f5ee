#include "report/vendor_ticket.h"

#include <fmt/format.h>

#include "base/text.h"
#include "report/markdown_report.h"
#include "report/phrases.h"

namespace inquest {
namespace {

std::string ticketRow(std::string_view name, std::string_view value) {
  return fmt::format("| {} | {} |\n", name, value.empty() ? "unknown" : escapedForMarkdown(value));
}

/// Of many, the first show since when, and the last whether it goes on.
std::string eventTable(std::string_view heading, std::vector<TicketEvent> events) {
  constexpr size_t kKeptAtEachEnd = 25;
  std::string out = fmt::format("\n## {}\n\n", heading);
  if (events.empty()) return out + "None in what could be read.\n";
  std::ranges::stable_sort(events, {}, &TicketEvent::time);
  out += "| Time | Event |\n| --- | --- |\n";
  for (size_t index = 0; index < events.size(); ++index) {
    const auto& [time, text] = events[index];
    if (index < kKeptAtEachEnd || index + kKeptAtEachEnd >= events.size()) {
      out += ticketRow(time ? dateAndClock(*time) : "unknown", shortened(text, 300));
    } else if (index == kKeptAtEachEnd) {
      out += ticketRow("...", fmt::format("and {} more", events.size() - 2 * kKeptAtEachEnd));
    }
  }
  return out;
}

}  // namespace

std::string ticketAsMarkdown(const VendorTicket& ticket) {
  const Device& device = ticket.device;
  std::string out = fmt::format("# Repair request: {}\n\n| | |\n| --- | --- |\n", escapedForMarkdown(ticket.title));
  out += ticketRow("Fault", fmt::format("{} ({})", qualifiedName(ticket.cause), nameOf(ticket.confidence)));
  out += ticketRow("Time", ticket.time ? dateAndClock(*ticket.time) : "");
  out += ticketRow("Model", device.model);
  out += ticketRow("Serial number", ticket.serial);
  out += ticketRow("UUID", device.uuid);
  out += ticketRow("PCI address", device.pci);
  out += ticketRow("Driver", device.driverVersion);
  for (const auto& [name, value] : ticket.readings) out += ticketRow(name, value);
  out += eventTable("Xids", ticket.xids);
  out += eventTable("History", ticket.history);
  if (!ticket.unknowns.empty()) out += "\n## Not known\n\n";
  for (const std::string& sentence : ticket.unknowns) out += fmt::format("- {}\n", escapedForMarkdown(sentence));
  return out + fmt::format(
                   "\n## Evidence\n\n`{}` holds the evidence, with secrets redacted and the names of hosts and users "
                   "replaced. It is a tar archive of text files, and `inquest diagnose {}` reads it.\n\nWritten {}.\n",
                   kTicketBundleFile, kTicketBundleFile, dateAndClock(ticket.written));
}

}  // namespace inquest
