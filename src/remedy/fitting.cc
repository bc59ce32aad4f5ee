#include "remedy/fitting.h"

#include <fmt/format.h>

#include "base/text.h"
#include "remedy/declaration.h"
#include "remedy/program.h"

namespace inquest {
namespace {

Declaration declarationIn(const RetrySubject& subject) { return subject.declaration.value_or(Declaration()); }

/// 0 if none is at most `limit`.
int64_t largestDivisorOf(int64_t number, int64_t limit) {
  int64_t largest = 0;
  for (int64_t divisor = 1; divisor <= limit && divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    if (number / divisor <= limit) return number / divisor;
    largest = divisor;
  }
  return largest;
}

Result<int64_t> parallelismOf(const RetrySubject& subject) {
  const auto knob = declarationIn(subject).parallelism;
  return knob ? numberOf(subject.program, *knob) : 1;
}

}  // namespace

Result<std::vector<KnobSetting>> smallerBatch(const RetrySubject& subject, int64_t factor, int64_t fewerCopies) {
  const Declaration declared = declarationIn(subject);
  if (!declared.batchSize || !declared.accumulation) return failure("batch_size and accumulation are not declared");
  const auto batch = numberOf(subject.program, *declared.batchSize);
  const auto accumulation = numberOf(subject.program, *declared.accumulation);
  if (!batch || !accumulation) return tl::unexpected(batch ? accumulation.error() : batch.error());
  // Only a divisor keeps the global batch exactly.
  const int64_t smaller = largestDivisorOf(*batch, *batch / factor);
  if (smaller < std::min(declared.batchSize->least, *batch))
    return failure(fmt::format("the batch of {} cannot be made smaller", *batch));
  const int64_t more = *accumulation * (*batch / smaller);
  if (more > INT32_MAX / fewerCopies) return failure("the accumulation would be too large");
  return std::vector<KnobSetting>{{*declared.batchSize, std::to_string(smaller)},
                                  {*declared.accumulation, std::to_string(more * fewerCopies)}};
}

std::optional<KnobSetting> gradientCheckpointingFor(const RetrySubject& subject) {
  const auto knob = declarationIn(subject).gradientCheckpointing;
  if (!knob) return std::nullopt;
  const KnobSetting setting{*knob, knob->value};
  Program trial = subject.program;
  const auto changes = applySettings(trial, {&setting, 1});
  return changes && changes->empty() ? std::nullopt : std::optional(setting);
}

Result<std::vector<KnobSetting>> fittedToLessMemory(const RetrySubject& subject, int64_t factor) {
  const auto knob = declarationIn(subject).parallelism;
  const auto parallelism = parallelismOf(subject);
  if (!parallelism) return tl::unexpected(parallelism.error());
  // The weights are spread over more of a node's GPUs, as far as it has them.
  int64_t wider = 1;
  while (knob && wider < factor && subject.gpus > 0 && subject.gpus % (*parallelism * wider * 2) == 0) wider *= 2;
  auto settings = smallerBatch(subject, factor, wider);
  if (!settings && wider >= factor) settings = smallerBatch(subject, 1, wider);
  if (settings && knob && wider > 1) settings->push_back({*knob, std::to_string(*parallelism * wider)});
  return settings;
}

Result<Adaptation> reducedConfiguration(const RetrySubject& subject) {
  const Declaration declared = declarationIn(subject);
  const bool hasSeveral = subject.gpus > 1;
  if (subject.workers > 1) return failure("it runs on several pods or nodes");
  if (subject.takesGpusByClaim) return failure("its GPUs are counted in a claim, which inquest does not change");
  if (hasSeveral && !declared.allowsOneGpu) return failure("one_gpu is not declared");
  const auto parallelism = parallelismOf(subject);
  if (!parallelism) return tl::unexpected(parallelism.error());
  const int64_t copies = std::max<int64_t>(subject.gpus / *parallelism, 1);
  auto settings = smallerBatch(subject, 2, copies);
  if (!settings && hasSeveral) settings = smallerBatch(subject, 1, copies);
  if (!settings) return tl::unexpected(settings.error());
  Adaptation adaptation{.settings = std::move(*settings)};
  if (const auto setting = gradientCheckpointingFor(subject)) adaptation.settings.push_back(*setting);
  if (!hasSeveral) return adaptation;
  adaptation.gpus = 1;
  if (declared.parallelism && *parallelism > 1) adaptation.settings.push_back({*declared.parallelism, "1"});
  if (declared.processes) adaptation.settings.push_back({*declared.processes, "1"});
  return adaptation;
}

std::string adviceToDeclare(const RetrySubject& subject, std::string_view purpose, std::string_view lines) {
  const std::string lead =
      fmt::format("inquest never guesses at a program's flags. {}, declare this with the program's own names", purpose);
  const std::string text = fmt::format("{{{}}}", lines);
  if (subject.declaration) return fmt::format("{}, beside what is declared already:\n{}", lead, lines);
  if (subject.scheduler != Scheduler::kKubernetes || subject.target.starts_with("polyaxon/"))
    return fmt::format("{}, in a file for --adapt{}:\n{}", lead,
                       subject.scheduler == Scheduler::kSlurm
                           ? fmt::format(", or as {} in the job's working folder", kDeclarationFile)
                           : "",
                       text);
  return fmt::format("{}:\nkubectl annotate -n {} {} {}={}", lead, shellQuoted(subject.space),
                     shellQuoted(subject.target), kDeclarationAnnotation, shellQuoted(text));
}

}  // namespace inquest
