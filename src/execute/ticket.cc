#include "execute/ticket.h"

#include <sys/stat.h>

#include <fmt/format.h>

#include "base/text.h"
#include "execute/ticket_facts.h"
#include "investigate/investigator.h"
#include "investigate/rendering.h"
#include "os/small_files.h"
#include "redact/anonymizer.h"
#include "redact/redact.h"

namespace inquest {
namespace {

/// A node may have a hardware fault beside a graver one of another kind.
std::optional<Verdict> hardwareVerdictOf(const Report& report) {
  if (domainOf(report.verdict.cause) == Domain::kHardware) return report.verdict;
  for (const Finding& finding : report.findings) {
    if (domainOf(finding.cause) == Domain::kHardware)
      return Verdict{.cause = finding.cause, .title = finding.summary, .node = finding.node, .device = finding.device};
  }
  return std::nullopt;
}

Result<Bundle> anonymizedCopy(Request request, Bundle bundle) {
  request.anonymizes = true;
  // The bundle has them already.
  request.settings.rules.clear();
  return Investigator::make(request, std::move(bundle)).map([](const std::unique_ptr<Investigator>& investigator) {
    Investigation again = investigator->ofStoredBundle(/*hasOwnRules=*/false);
    return std::move(completeBundle(again));
  });
}

/// The kernel's and the rules' words could hold a name, though no field of the ticket is for one.
void scrubTicket(VendorTicket& ticket, const Report& report, const std::string& node) {
  Anonymizer anonymizer;
  anonymizer.learnHost(node);
  anonymizer.learnUser(report.run.user);
  for (const Allocation& place : report.allocation) anonymizer.learnHost(place.node);
  std::vector<std::string*> texts = {&ticket.title};
  for (std::vector<TicketEvent>* events : {&ticket.xids, &ticket.history}) {
    for (TicketEvent& event : *events) texts.push_back(&event.text);
  }
  for (const std::string* text : texts) anonymizer.learn(*text);
  for (std::string* text : texts) *text = anonymizer.apply(redactSecrets(*text));
}

}  // namespace

Result<std::string> writeVendorTicket(const Request& request, const std::string& folder) {
  Request asked = request;
  asked.wantsBundle = asked.redacts = true;
  asked.anonymizes = false;
  ReadProgress progress;
  auto found = investigate(asked, progress);
  if (!found) return tl::unexpected(found.error());
  const Report& report = found->reports.front();
  const auto verdict = hardwareVerdictOf(report);
  if (!verdict)
    return failure(fmt::format("there is no hardware fault to write a ticket for: the verdict is {}/{}",
                               nameOf(domainOf(report.verdict.cause)), nameOf(report.verdict.cause)));
  Bundle evidence = std::move(found->bundle).value_or(Bundle());
  VendorTicket ticket = ticketFor(*verdict, report, evidence, asked.settings);
  scrubTicket(ticket, report, verdict->node);
  std::string path = fmt::format("{}/{}", folder, kTicketFile);
  return makeFolder(folder, S_IRWXU)
      .and_then([&] { return anonymizedCopy(asked, std::move(evidence)); })
      .and_then(
          [&](const Bundle& bundle) { return writeBundle(fmt::format("{}/{}", folder, kTicketBundleFile), bundle); })
      .and_then([&] { return replaceFile(path, ticketAsMarkdown(ticket)); })
      .map([&] { return std::move(path); });
}

}  // namespace inquest
