#include <unistd.h>

#include <filesystem>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/progress_bar.h"
#include "execute/polyaxon/attachments.h"
#include "investigate/recording/saved_page.h"
#include "investigate/rendering.h"
#include "investigate/watch.h"
#include "os/machine.h"
#include "report/markdown_report.h"
#include "report/text_report.h"

namespace inquest {
namespace {

Result<void> keepOnly(const std::string& id, std::vector<Report>& reports) {
  constexpr size_t kMostListed = 10;
  const auto found = std::ranges::find(reports, id, [](const Report& report) { return report.run.id; });
  if (found != reports.end()) {
    reports = {*found};
    return {};
  }
  std::string known;
  for (const Report& report : std::span(reports).first(std::min(reports.size(), kMostListed)))
    known += (known.empty() ? "" : ", ") + report.run.id;
  if (reports.size() > kMostListed) known += ", ...";
  return failure(fmt::format("no run '{}' in these files; {}", id,
                             known.empty() ? "they hold one run, with no id" : "they hold " + known));
}

std::string render(const Investigation& found, Format format, TextStyle style) {
  if (format == Format::kJson) return formatJson(investigationAsJson(found));
  if (format == Format::kHtml) return savedPageOf(found);
  if (found.reports.size() > 1)
    return format == Format::kText ? reportsAsText(found.reports, found.gaps, style)
                                   : reportsAsMarkdown(found.reports, found.gaps);
  return format == Format::kText ? reportAsText(soleReportOf(found), style)
                                 : reportAsMarkdown(soleReportOf(found), style.verbose);
}

std::string nameForBundle(const Report& report) {
  std::string name = fmt::format("inquest-{}-{}-{}", shortened(report.run.id, 100), formatDate(currentTime()),
                                 formatClock(currentTime()));
  std::erase_if(name, [](char c) { return !isWordChar(c) && c != '-'; });
  return name + ".tar.gz";
}

Result<void> checkChoices(const DiagnoseOptions& options) {
  for (const std::string& domain : options.failOn) {
    if (!enumNamed<Domain>(domain))
      return failure(fmt::format("--fail-on: unknown domain '{}'; use {}", domain, allNames<Domain>()));
  }
  if (!isOneOf(options.probe, {"", "srun", "pod", "ssm", "ssh"}))
    return failure(fmt::format("--probe: unknown way '{}'; use srun, pod, ssm or ssh", options.probe));
  if (!isOneOf(options.scheduler, {"", "slurm", "kubernetes"}))
    return failure(fmt::format("--scheduler: unknown scheduler '{}'; use slurm or kubernetes", options.scheduler));
  if (options.attach && (options.noRedact || options.anonymize))
    return failure("--attach sends the redacted bundle with its real names; leave out --no-redact and --anonymize");
  // A file could name any run.
  const auto isFile = [](const std::string& target) { return target == "-" || access(target.c_str(), F_OK) == 0; };
  if (options.attach && std::ranges::any_of(options.targets, isFile))
    return failure("--attach is for polyaxon/OWNER/PROJECT/UUID or that run's pods, and not for files");
  return {};
}

Result<Investigation> investigateAsAsked(const CommonOptions& common, const DiagnoseOptions& options) {
  const Request request{
      .targets = options.targets,
      .settings = common.settings(),
      .timeZone = options.timeZone,
      .modelRevision = options.modelRevision,
      .redacts = !options.noRedact,
      .anonymizes = options.anonymize,
      .wantsBundle = !options.bundle.empty() || options.watch || options.attach || common.format == Format::kHtml,
      .logs = options.logs,
      .attempt = options.attempt,
      .probe = options.probe,
      .selector = options.selector,
      .scheduler = enumNamed<Scheduler>(options.scheduler)};
  if (options.watch) {
    return spanOfFlag("--interval", options.interval).and_then([&](Duration interval) {
      return watchRun(request, std::max<Duration>(interval, std::chrono::milliseconds(200)));
    });
  }
  ReadProgress progress;
  const ProgressBar bar(progress);
  return investigate(request, progress);
}

Result<void> refuseToOverwriteEvidence(const DiagnoseOptions& options) {
  for (const std::string& target : options.targets) {
    std::error_code ignored;
    if (std::filesystem::equivalent(target, options.bundle, ignored))
      return failure("--bundle would overwrite the evidence in " + target);
  }
  std::error_code absent;
  if (std::filesystem::file_size(options.bundle, absent) == 0 || absent) return {};
  if (const auto earlier = readBundle(options.bundle); earlier && !*earlier)
    return failure("--bundle would overwrite " + options.bundle + ", which is not a bundle");
  return {};
}

}  // namespace

Result<Output> runDiagnose(const CommonOptions& common, const DiagnoseOptions& options) {
  auto found = checkChoices(options).and_then([&] { return refuseToOverwriteEvidence(options); }).and_then([&] {
    return investigateAsAsked(common, options);
  });
  if (!found) return tl::unexpected(found.error());
  if (found->bundle && (!options.bundle.empty() || options.watch)) {
    const std::string path = options.bundle.empty() ? nameForBundle(found->reports.front()) : options.bundle;
    const auto saved = writeBundle(path, completeBundle(*found));
    // Hours of watching must still give their verdict.
    if (!saved && !options.watch) return tl::unexpected(saved.error());
    if (options.watch) found->warnings.push_back(saved ? "the evidence is in " + path : saved.error().message);
  }
  if (!options.run.empty()) {
    if (const auto kept = keepOnly(options.run, found->reports); !kept) return tl::unexpected(kept.error());
  }
  if (common.format == Format::kHtml && found->reports.size() > 1)
    return failure(
        fmt::format("--format html shows one run, and these are {}; choose one with --run ID", found->reports.size()));
  const bool fails = std::ranges::any_of(found->reports, [&](const Report& report) {
    return std::ranges::find(options.failOn, nameOf(domainOf(report.verdict.cause))) != options.failOn.end();
  });
  Output output{render(*found, common.format, common.style), fails ? kExitFault : kExitDone, {}};
  if (options.attach) {
    const auto run =
        attachInvestigation(options.targets.empty() ? "" : options.targets.front(), *found, common.settings());
    found->warnings.push_back(run ? "attached to " + *run : "not attached: " + run.error().message);
    if (!run) output.status = kExitFault;
  }
  for (const std::string& warning : found->warnings) output.complaints += "inquest: " + warning + "\n";
  return output;
}

}  // namespace inquest
