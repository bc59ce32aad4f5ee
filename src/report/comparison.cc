#include "report/comparison.h"

#include <cmath>

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "report/comparability.h"
#include "report/run_figures.h"

namespace inquest {
namespace {

struct SpeedVerdict {
  std::string_view faster = "unknown";
  std::string text;
};

/// "batch size, data and driver"
std::string titlesOf(const Comparability& comparability, Likeness likeness) {
  std::string earlier;
  std::string last;
  for (const RunAspect& aspect : comparability.aspects) {
    if (aspect.likeness != likeness) continue;
    earlier += (earlier.empty() ? "" : ", ") + last;
    last = lowerCased(aspect.title);
  }
  return earlier.empty() ? last : earlier + " and " + last;
}

std::string describeComparability(const std::string& different, const std::string& unknown) {
  if (different.empty() && unknown.empty())
    return "The runs have the same batch size, data, revision, settings, devices and driver.";
  if (different.empty())
    return fmt::format("Nothing is known to differ, but the runs' {} could not be compared.", unknown);
  return fmt::format("The runs differ in {}, which may account for a change in speed.{}", different,
                     unknown.empty() ? "" : fmt::format(" Their {} could not be compared.", unknown));
}

/// `gain` is B's speed over A's.
SpeedVerdict verdictOn(double gain, std::string_view what, const TypicalFigure& a, const TypicalFigure& b,
                       std::string_view unit) {
  constexpr double kNoise = 0.02;
  const bool isB = gain > 1;
  const double lead = (isB ? gain : 1 / gain) - 1;
  const std::string figureA = formatQuantity(a.value, unit);
  const std::string figureB = formatQuantity(b.value, unit);
  if (lead <= std::max(kNoise, a.spread + b.spread))
    return {"neither", fmt::format("Neither is faster: the difference in {} ({} and {}) is within the noise.", what,
                                   figureA, figureB)};
  return {isB ? "b" : "a",
          fmt::format("{} is {} faster, by {}: {} against {}.", isB ? "B" : "A", formatQuantity(lead, "share"), what,
                      isB ? figureB : figureA, isB ? figureA : figureB)};
}

SpeedVerdict verdictOnExamples(const TypicalFigure& a, const TypicalFigure& b) {
  SpeedVerdict verdict = verdictOn(b.value / a.value, "examples a second", a, b, "");
  if (a.ranks == b.ranks) return verdict;
  const double summed = b.value * static_cast<double>(b.ranks) / (a.value * static_cast<double>(a.ranks));
  if (verdictOn(summed, "", a, b, "").faster == verdict.faster) return verdict;
  return {"unknown", fmt::format("Which is faster is not known: {} logged examples a second in A and {} in B, and the "
                                 "answer depends on whether each logged its own or the whole job's.",
                                 counted(a.ranks, "rank"), b.ranks)};
}

SpeedVerdict verdictOnSpeed(const RunFigures& a, const RunFigures& b, const Comparability& comparability) {
  if (a.examplesPerSecond && b.examplesPerSecond) return verdictOnExamples(*a.examplesPerSecond, *b.examplesPerSecond);
  if (!a.stepTime || !b.stepTime)
    return {"unknown", "Which is faster is not known: that takes examples a second or step time from both runs."};
  const auto which = [&](Likeness likeness) -> std::string {
    if (comparability.batchSize != likeness) return comparability.deviceCount == likeness ? "device count" : "";
    return comparability.deviceCount == likeness ? "batch size and device count" : "batch size";
  };
  if (const std::string different = which(Likeness::kDiffers); !different.empty())
    return {"unknown",
            fmt::format("Which is faster is not known: with another {}, a step may be another amount of work. "
                        "Log examples_per_second in both runs.",
                        different)};
  SpeedVerdict verdict =
      verdictOn(a.stepTime->value / b.stepTime->value, "step time", *a.stepTime, *b.stepTime, "seconds");
  if (const std::string unknown = which(Likeness::kUnknown); !unknown.empty())
    verdict.text += fmt::format(" That assumes the same {}, which could not be checked.", unknown);
  return verdict;
}

std::string remarkOnUtilization(const RunFigures& a, const RunFigures& b, std::string_view faster) {
  constexpr double kLeastPoints = 5;
  const auto loadA = a.gpuUtilization ? a.gpuUtilization : a.tpuDutyCycle;
  const auto loadB = b.gpuUtilization ? b.gpuUtilization : b.tpuDutyCycle;
  if (!loadA || !loadB || std::abs(*loadA - *loadB) < kLeastPoints || faster == (*loadB > *loadA ? "b" : "a"))
    return "";
  return fmt::format(" {} has the higher utilisation ({} against {}), but a busier device is not a faster run.",
                     *loadB > *loadA ? "B" : "A", formatQuantity(std::max(*loadA, *loadB), "percent"),
                     formatQuantity(std::min(*loadA, *loadB), "percent"));
}

void addMeasure(JsonArray& measures, std::string_view metric, std::string_view title, std::string_view unit,
                std::optional<double> a, std::optional<double> b) {
  if (!a && !b) return;
  measures.emplace_back(JsonObject{{"metric", metric},
                                   {"title", title},
                                   {"unit", unit},
                                   {"a", orNull(a)},
                                   {"b", orNull(b)},
                                   {"change", a && b && *a > 0 ? Json(*b / *a - 1) : Json()}});
}

JsonArray throughputMeasures(const RunFigures& a, const RunFigures& b) {
  const auto level = [](const std::optional<TypicalFigure>& figure) {
    return figure ? std::optional(figure->value) : std::nullopt;
  };
  JsonArray measures;
  addMeasure(measures, "examples_per_second", "Examples a second", "", level(a.examplesPerSecond),
             level(b.examplesPerSecond));
  addMeasure(measures, "step_time", "Typical step time", "seconds", level(a.stepTime), level(b.stepTime));
  addMeasure(measures, "steps_per_second", "Steps a second, overall", "", a.stepsPerSecond, b.stepsPerSecond);
  return measures;
}

JsonArray usageMeasures(const RunFigures& a, const RunFigures& b) {
  JsonArray measures;
  addMeasure(measures, "gpu_utilization", "GPU utilisation", "percent", a.gpuUtilization, b.gpuUtilization);
  addMeasure(measures, "tpu_duty_cycle", "TPU duty cycle", "percent", a.tpuDutyCycle, b.tpuDutyCycle);
  addMeasure(measures, "gpu_memory", "Peak GPU memory", "bytes", a.peakGpuMemory, b.peakGpuMemory);
  addMeasure(measures, "gpu_power", "Power of a GPU", "watts", a.gpuPower, b.gpuPower);
  addMeasure(measures, "cpu", "CPU", "cores", a.cpu, b.cpu);
  addMeasure(measures, "memory", "Peak memory of a node", "bytes", a.peakMemory, b.peakMemory);
  addMeasure(measures, "phase.data", "Time waiting for data", "share", a.dataShare, b.dataShare);
  addMeasure(measures, "phase.checkpoint", "Time in checkpoints", "share", a.checkpointShare, b.checkpointShare);
  return measures;
}

Json aspectAsJson(const RunAspect& aspect) {
  return JsonObject{{"aspect", aspect.name},
                    {"title", aspect.title},
                    {"outcome", nameOf(aspect.likeness)},
                    {"a", orNull(aspect.a)},
                    {"b", orNull(aspect.b)}};
}

}  // namespace

Json compareRuns(const ComparedRun& a, const ComparedRun& b) {
  const Comparability comparability = comparabilityOf(a, b);
  const std::string different = titlesOf(comparability, Likeness::kDiffers);
  const std::string unknown = titlesOf(comparability, Likeness::kUnknown);
  const std::string_view otherwise = unknown.empty() ? "yes" : "unknown";
  const RunFigures figuresA = figuresOf(a.usage);
  const RunFigures figuresB = figuresOf(b.usage);
  const SpeedVerdict verdict = verdictOnSpeed(figuresA, figuresB, comparability);
  return JsonObject{{"schema", "inquest.comparison/v1"},
                    {"a", JsonObject{{"id", a.id}, {"label", a.label}}},
                    {"b", JsonObject{{"id", b.id}, {"label", b.label}}},
                    {"comparable", different.empty() ? otherwise : "no"},
                    {"comparability", describeComparability(different, unknown)},
                    {"differences", jsonArray(comparability.aspects, aspectAsJson)},
                    {"faster", verdict.faster},
                    {"conclusion", verdict.text + remarkOnUtilization(figuresA, figuresB, verdict.faster)},
                    {"throughput", throughputMeasures(figuresA, figuresB)},
                    {"usage", usageMeasures(figuresA, figuresB)}};
}

}  // namespace inquest
