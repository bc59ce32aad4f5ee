#include "cli/fleet_commands.h"

#include "base/text.h"
#include "execute/fleet_facts.h"
#include "fleet/suspects.h"
#include "investigate/past/own_past.h"
#include "investigate/server_access.h"
#include "os/machine.h"
#include "report/fleet_text.h"
#include "report/suspects_report.h"
#include "slurm/slurm_client.h"

namespace inquest {
namespace {

struct Past {
  /// The options' own, or "file".
  std::string source;
  std::optional<Instant> since;
  /// None from a server, which weighs them itself.
  std::vector<PastAttempt> attempts;
};

Result<std::string> sourceOf(const FleetOptions& options, const Settings& settings) {
  if (!options.attemptsFile.empty()) return "file";
  if (options.source == "server" && settings.server.url.empty())
    return failure("--source server needs --server or server.url");
  if (isOneOf(options.source, {"server", "sacct", "local"})) return options.source;
  if (!options.source.empty())
    return failure(fmt::format("--source: unknown source '{}'; use server, sacct or local", options.source));
  if (!settings.server.url.empty()) return "server";
  // Its commands can be installed where no Slurm is.
  const SlurmClient slurm(settings, std::chrono::seconds(5));
  return slurm.isInstalled() && slurm.run({"scontrol", "ping"}) ? "sacct" : "local";
}

Result<Past> pastFor(const FleetOptions& options, const Settings& settings, const std::string& usualSince) {
  const auto source = sourceOf(options, settings);
  // A file is taken whole, whenever it was written.
  const auto since = timeOfFlag("--since", options.since.empty() && source != "file" ? usualSince : options.since);
  if (!source || !since) return tl::unexpected(source ? since.error() : source.error());
  const Instant from = since->value_or(Instant::min());
  Result<std::vector<PastAttempt>> attempts;
  if (source == "file") attempts = attemptsInFile(options.attemptsFile);
  if (source == "sacct") attempts = attemptsInAccounting(settings, from);
  if (source == "local") attempts = attemptsRecordedHere(settings, from);
  if (!attempts) return tl::unexpected(attempts.error());
  std::erase_if(*attempts, [&](const PastAttempt& attempt) { return attempt.end < from; });
  return Past{*source, *since, std::move(*attempts)};
}

Result<Json> askServerAbout(std::string_view what, const Past& past, const FleetOptions& options,
                            const Settings& settings) {
  Query query(options.named.begin(), options.named.end());
  query["since"] = formatRfc3339(past.since.value_or(Instant()));
  return serverFor(settings).ofFleet(what, query);
}

Json fleetOfPast(const Past& past, const Settings& settings) {
  if (past.source != "file")
    return fleetReport(past.attempts, fleetFactsInReach(settings), past.source, past.since.value_or(Instant()),
                       currentTime());
  const Instant first =
      past.attempts.empty() ? currentTime() : std::ranges::min_element(past.attempts, {}, &PastAttempt::start)->start;
  const Instant last =
      past.attempts.empty() ? currentTime() : std::ranges::max_element(past.attempts, {}, &PastAttempt::end)->end;
  return fleetReport(past.attempts, {}, past.source, past.since.value_or(first), last);
}

}  // namespace

Result<Output> runSuspects(const CommonOptions& common, const FleetOptions& options) {
  if (options.named.size() > 1) return failure("name only one of --recipe, --node, --device and --driver");
  return pastFor(options, common.settings(), "30d")
      .and_then([&](const Past& past) -> Result<Json> {
        if (past.source == "server") return askServerAbout("suspects", past, options, common.settings());
        if (options.named.empty()) return findSuspects(past.attempts, past.source);
        const auto& [facet, name] = *options.named.begin();
        return countsFor(past.attempts, enumNamed<Facet>(facet).value_or(Facet()), name);
      })
      .map([&](const Json& found) {
        if (common.wantsJson()) return Output{formatJson(found)};
        return Output{(options.named.empty() ? suspectsAsText : countsAsText)(found, common.style)};
      });
}

Result<Output> runReport(const CommonOptions& common, const FleetOptions& options) {
  return pastFor(options, common.settings(), "7d")
      .and_then([&](const Past& past) -> Result<Json> {
        return past.source == "server" ? askServerAbout("fleet", past, options, common.settings())
                                       : fleetOfPast(past, common.settings());
      })
      .map([&](const Json& fleet) {
        return Output{common.wantsJson() ? formatJson(fleet) : fleetAsText(fleet, common.style)};
      });
}

}  // namespace inquest
