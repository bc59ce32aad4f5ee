#include "report/recovery_report.h"

#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace inquest {
namespace {

void writeCheck(TextPage& page, std::string_view name, const RecoveryCheck& check) {
  if (check.detail.empty()) return;
  page.tab(2).write(name).tab(14);
  if (check.passed) page.write(*check.passed ? "yes" : "no", *check.passed ? Ink::kGreen : Ink::kRed);
  page.tab(19).wrap(check.detail).endLine();
}

}  // namespace

std::string recoveryAsText(const Recovery& recovery, TextStyle style) {
  constexpr size_t kMostNames = 8;
  constexpr auto kHeadings = std::to_array<std::pair<std::string_view, Ink>>({{"RECOVERED", Ink::kGreen},
                                                                              {"FAILED THE SAME WAY", Ink::kRed},
                                                                              {"FAILED OTHERWISE", Ink::kRed},
                                                                              {"UNVERIFIED", Ink::kYellow}});
  const auto& [heading, ink] = kHeadings.at(static_cast<size_t>(recovery.outcome));
  TextPage page(style);
  page.write(heading, ink).write("  " + recovery.followUp, Ink::kBold);
  if (!recovery.failed.empty() && recovery.failed != recovery.followUp) page.write(", after " + recovery.failed);
  page.endLine().wrap(recovery.summary).endLine().paragraph();
  if (!recovery.isFinal && recovery.nodes.empty())
    return page.write("To follow it: ")
        .write("inquest verify " + recovery.followUp + " --wait", Ink::kCyan)
        .endLine()
        .finish();
  writeCheck(page, "Moved", recovery.placement);
  writeCheck(page, "Resumed", recovery.resumption);
  writeCheck(page, "Got further", recovery.progress);
  for (const auto& [name, all] :
       {std::pair("Nodes", std::span(recovery.nodes)), std::pair("Devices", std::span(recovery.devices))}) {
    const auto shown = all.first(style.verbose ? all.size() : std::min(all.size(), kMostNames));
    if (!all.empty())
      page.tab(2)
          .write(name)
          .tab(14)
          .wrap(fmt::format("{}{}", fmt::join(shown, ", "),
                            shown.size() < all.size() ? fmt::format(" and {} more", all.size() - shown.size()) : ""))
          .endLine();
  }
  if (recovery.timeLost) page.tab(2).write("Time lost").tab(14).write(formatSpan(*recovery.timeLost)).endLine();
  return page.finish();
}

}  // namespace inquest
