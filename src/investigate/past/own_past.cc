#include "investigate/past/own_past.h"

#include <fmt/format.h>

#include "files/decompress.h"
#include "files/file_stream.h"
#include "fleet/precedents.h"
#include "investigate/past/attempt_of_run.h"
#include "investigate/recording/recorded_run.h"
#include "investigate/recording/run_document.h"
#include "investigate/rendering.h"
#include "os/machine.h"
#include "readers/attempts/attempt_lines.h"
#include "readers/text_decoder.h"
#include "report/json_report.h"
#include "store/recording/local_runs.h"

namespace inquest {
namespace {

std::optional<PastAttempt> attemptOfRecording(const Recording& recording, const Json& report) {
  auto attempt = attemptOfReport(recording.id, report);
  if (!attempt) return attempt;
  const Json document = runDocumentOf(recording, attempt->number, currentTime());
  attempt->recipe = textAt(document, "recipe");
  attempt->team = textAt(document, "user");
  addVerdict(*attempt, report);
  addRecording(*attempt, recording);
  return attempt;
}

JsonArray attemptsOfEndedRecording(const Recording& recording, const Investigator& investigator) {
  JsonArray attempts;
  for (int number = 0; number <= recording.lastAttempt(); ++number) {
    if (const auto attempt =
            attemptOfRecording(recording, reportAsJson(soleReportOf(judgeRecording(investigator, recording, number)))))
      attempts.emplace_back(pastAttemptAsJson(*attempt));
  }
  return attempts;
}

Result<std::unique_ptr<ByteStream>> textOfAttempts(std::unique_ptr<ByteStream> bytes) {
  auto stream = std::make_unique<PeekableStream>(std::move(bytes));
  const Content content = contentOf(stream->peek(kContentSample));
  if (content > Content::kBzip2) return failure("expected JSON Lines, and this is an archive or binary data");
  return decodeText(content > Content::kText ? decompress(content, std::move(stream)) : std::move(stream));
}

bool hasFailedPart(const Recording& recording) {
  return std::ranges::any_of(recording.parts, [](const Part& part) { return textAt(part.exit(), "status") != "0"; });
}

}  // namespace

Result<std::vector<PastAttempt>> attemptsInFile(const std::string& path) {
  std::atomic<uint64_t> bytesRead = 0;
  return openFile(path, bytesRead)
      .and_then(textOfAttempts)
      .and_then([](const std::unique_ptr<ByteStream>& text) { return readAttemptLines(*text); })
      .map_error([&](const Error& error) {
        return Error{fmt::format("{}: {}", path == "-" ? "standard input" : path, error.message)};
      });
}

Result<std::vector<PastAttempt>> attemptsInAccounting(const Settings& settings, Instant since) {
  // A day at a time, as a site's MaxQueryTimeRange may demand, and the controller's database prefers.
  constexpr std::chrono::days kSlice(1);
  constexpr std::chrono::days kLongestPast(400);
  const SlurmClient slurm(settings, std::chrono::minutes(5));
  std::vector<PastAttempt> attempts;
  for (Duration back = std::min<Duration>(currentTime() - since, kLongestPast); back > Duration();
       back -= kSlice - std::chrono::minutes(10)) {
    const auto jobs = listAllJobs(slurm, back, back - kSlice);
    if (!jobs) return tl::unexpected(jobs.error());
    for (const JobAttempts& job : *jobs)
      std::ranges::move(attemptsOfJob("slurm/" + job.back().id, job), std::back_inserter(attempts));
  }
  std::erase_if(attempts, [&](const PastAttempt& attempt) { return attempt.end < since; });
  dropRepeatedAttempts(attempts);
  for (size_t index = 1; index < attempts.size(); ++index) {
    if (attempts[index].run == attempts[index - 1].run) attempts[index].number = attempts[index - 1].number + 1;
  }
  return attempts;
}

Result<std::vector<PastAttempt>> attemptsRecordedHere(const Settings& settings, Instant since, bool onlyFailures) {
  constexpr size_t kMostFailures = 200;
  Request request{.settings = settings};
  request.settings.prometheus = request.settings.loki = {};
  const LocalRuns runs(settings.stateDir);
  return Investigator::make(request).map([&](const auto& investigator) {
    std::vector<PastAttempt> attempts;
    for (const std::string& id : runs.ids()) {
      if (onlyFailures && attempts.size() >= kMostFailures) break;
      const Recording recording = runs.load(id, currentTime());
      if (!recording.knowsCommand() || recording.isLive() || recording.until() < since ||
          (onlyFailures && !hasFailedPart(recording)))
        continue;
      const Json kept =
          keptBeside(recording, "attempts", [&] { return attemptsOfEndedRecording(recording, *investigator); });
      for (const Json& json : itemsAt(kept, "")) {
        if (auto attempt = pastAttemptOf(json); attempt && attempt->end >= since)
          attempts.push_back(std::move(*attempt));
      }
    }
    dropRepeatedAttempts(attempts);
    return attempts;
  });
}

void addOwnPrecedents(Investigation& found, const Recording& recording, const Settings& settings) {
  if (found.reports.front().run.state != RunState::kFailed) return;
  const auto failure = attemptOfRecording(recording, reportAsJson(found.reports.front()));
  if (!failure) return;
  if (const auto past = attemptsRecordedHere(settings, failure->end - kPrecedentsWindow, /*onlyFailures=*/true))
    addPrecedents(found, precedentsOf(*failure, *past));
}

}  // namespace inquest
