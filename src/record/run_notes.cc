#include "record/run_notes.h"

#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "readers/recorded/usage_document.h"
#include "readers/text_cleaner.h"
#include "redact/redact.h"
#include "store/recording/part_files.h"

namespace inquest {
namespace {

/// JSON has no NaN, so that comes as a text.
std::optional<double> valueOfMetric(const Json& value) {
  if (value.is_string()) return NAN;
  return numberAt(value, "");
}

}  // namespace

RunNotes::RunNotes(PartWriter& writer, const SeriesKey& owner, uint64_t outputShare)
    : writer_(writer),
      outputShare_(outputShare),
      ofOutput_(owner, std::bind_front(&RunNotes::addToSeries, this)),
      ofClients_(owner, std::bind_front(&RunNotes::addToSeries, this)) {}

void RunNotes::addToSeries(const SeriesKey& key, Instant time, double value) {
  if (std::isfinite(value)) {
    writer_.addValue(key, time, value);
  } else if (key.metric == "loss" && !std::exchange(hasMarkedLoss_, true)) {
    writer_.addEvent("not_finite", time, {{"text", "The loss is not finite"}});
  }
}

void RunNotes::addOutput(std::string_view lines, Instant now) {
  // In a flood the command would wait for the redaction, so that stops after a tenth of each second. Every reader
  // redacts again.
  constexpr std::chrono::milliseconds kCareOfSecond(100);
  constexpr size_t kParsedOfFlood = 2048;
  if (lines.empty()) return;
  lastSign_ = now;
  if (std::chrono::abs(now - second_) >= std::chrono::seconds(1) + care_)
    std::tie(second_, care_) = std::pair(now, Duration());
  const bool floods = care_ > kCareOfSecond && lines.size() > kParsedOfFlood;
  const Instant before = currentTime();
  const std::string redacted = floods ? "" : redactSecrets(lines);
  if (!hasClientSteps_)
    readProgress(floods ? lines.substr(lines.find('\n', lines.size() - kParsedOfFlood)) : lines, now);
  if (!floods) care_ += currentTime() - before;
  if (writer_.addOutput(floods ? lines : redacted, now, outputShare_)) isTrimmed_ = true;
}

void RunNotes::readProgress(std::string_view lines, Instant now) {
  // Of more than this at once, only the last steps matter.
  constexpr size_t kMostParsed = size_t{64} << 10U;
  if (lines.size() > kMostParsed) lines.remove_prefix(lines.find('\n', lines.size() - kMostParsed));
  std::string clean(lines);
  dropEscapes(clean);
  ofOutput_.addLines(clean, now);
}

std::string RunNotes::ownMetric(std::string_view prefix, std::string_view name) {
  constexpr size_t kMostOwnMetrics = 100;
  constexpr size_t kLongestMetric = 100;
  const std::string metric = fmt::format("{}{}", prefix, shortened(printable(name), kLongestMetric));
  const bool isAnalysed = isOneOf(metric, {"phase.data", "phase.compute", "phase.checkpoint"});
  if (ownMetrics_.size() < kMostOwnMetrics) ownMetrics_.insert(metric);
  return isAnalysed || ownMetrics_.contains(metric) ? metric : "";
}

void RunNotes::addMetrics(const Json& message, int rank, Instant time) {
  const Json& values = valueAt(message, "values");
  const auto step = integerAt(message, "step");
  if (step) {
    // The first step says whether the run resumed, so it cannot wait for the next save.
    if (!std::exchange(hasClientSteps_, true)) writer_.addEvent("progress", time, {{"step", *step}});
    ofClients_.addStep(rank, *step, time, /*derivesTime=*/!numberAt(values, "step_time"));
  }
  for (const auto& entry : values.is_object() ? values.get_object() : JsonObject()) {
    const std::string_view name = entry.key();
    const bool isKnown = isOneOf(name, {"loss", "step_time", "examples_per_second", "input_wait"});
    const std::string metric = isKnown ? std::string(name) : ownMetric("app.", name);
    if (const auto value = valueOfMetric(entry.value()); value && !metric.empty())
      ofClients_.addValue(metric, rank, time, *value);
  }
}

void RunNotes::addPhase(const Json& message, int rank, Instant time) {
  constexpr double kLongestPhase = 1e7;
  constexpr double kMarkedSeconds = 10;
  const double seconds = std::clamp(numberAt(message, "seconds").value_or(0), 0.0, kLongestPhase);
  const Instant end = time + std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
  const std::string name = shortened(textAt(message, "name"), 100);
  if (const std::string metric = ownMetric("phase.", name); !metric.empty())
    ofClients_.addValue(metric, rank, end, numberAt(message, "own_seconds").value_or(seconds));
  if (rank <= 0 && (name == "checkpoint" ||
                    (seconds >= kMarkedSeconds && !isOneOf(name, {"compute", "forward", "backward", "sync"}))))
    writer_.addEvent("phase", time, {{"name", name}, {"end", formatRfc3339(end)}});
}

void RunNotes::addMessage(const Json& message, int rank, Instant now) {
  const std::string type = textAt(message, "type");
  const double nowSeconds = std::chrono::duration<double>(now.time_since_epoch()).count();
  const double age = std::clamp(nowSeconds - numberAt(message, "time").value_or(nowSeconds), 0.0, 1e7);
  const Instant time = now - std::chrono::round<Duration>(std::chrono::duration<double>(age));
  if (type == "file") {
    const bool isFlight = textAt(message, "name") == "flight";
    writer_.addToDump(
        fmt::format("{}-rank-{}.{}", isFlight ? "flight" : "stacks", std::max(rank, 0), isFlight ? "json" : "txt"),
        textAt(message, "text"));
    return;
  }
  lastSign_ = now;
  if (type == "metrics") addMetrics(message, rank, time);
  if (type == "phase") addPhase(message, rank, time);
  if (type == "checkpoint")
    writer_.addEvent("checkpoint", time,
                     {{"path", shortened(redactSecrets(textAt(message, "path")), 1000)},
                      {"step", orNull(integerAt(message, "step"))}});
  if (type == "output") {
    // A long text comes in pieces.
    constexpr size_t kLongestPiece = size_t{1} << 20U;
    unfinished_ += textAt(message, "text");
    if (unfinished_.size() > kLongestPiece) unfinished_ += '\n';
    const size_t whole = unfinished_.rfind('\n') + 1;
    addOutput(std::string_view(unfinished_).substr(0, whole), now);
    unfinished_.erase(0, whole);
  }
}

void RunNotes::saveProgress(Instant now, bool isLast) {
  constexpr int64_t kLastingLosses = 3;
  const ProgressSeries::Latest& latest = ofClients_.latest();
  if (!latest.step || (!isLast && latest.step == savedStep_) ||
      (!isLast &&
       now - saved_ < std::max<Duration>(std::chrono::seconds(1),
                                         std::min<Duration>((now - start_) / 1000, std::chrono::minutes(4)))))
    return;
  saved_ = now;
  savedStep_ = latest.step;
  writer_.addEvent("progress", latest.time.value_or(now),
                   {{"step", orNull(latest.step)},
                    {"loss", orNull(latest.loss)},
                    {"not_finite_since",
                     latest.lossesNotFinite >= kLastingLosses ? Json(formatRfc3339(latest.notFiniteSince)) : Json()}});
}

}  // namespace inquest
