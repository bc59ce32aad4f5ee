#pragma once

#include "base/result.h"
#include "model/retry.h"

// Making a run smaller, with only what its owner has declared. An error says what is lacking.
namespace inquest {

/// A plan's reasoning, before it is put into one scheduler's steps.
struct RetryDecision {
  std::string reason;
  std::string refusal;
  /// Why it is too early to say.
  std::string notYet;
  Adaptation adaptation;
  std::vector<std::string> notes;
  bool needsPerson = false;
};

/// A batch that is at least `factor` times smaller, on `fewerCopies` times fewer copies of the model, with the
/// accumulation that keeps the global batch.
Result<std::vector<KnobSetting>> smallerBatch(const RetrySubject& subject, int64_t factor, int64_t fewerCopies = 1);

/// Nothing if it is not declared, or is on already.
std::optional<KnobSetting> gradientCheckpointingFor(const RetrySubject& subject);

/// For GPUs with `factor` times less memory.
Result<std::vector<KnobSetting>> fittedToLessMemory(const RetrySubject& subject, int64_t factor);

/// One GPU, with gradient checkpointing and a smaller batch.
Result<Adaptation> reducedConfiguration(const RetrySubject& subject);

/// How to declare these lines, which are YAML in flow style, as a note of a plan.
std::string adviceToDeclare(const RetrySubject& subject, std::string_view purpose, std::string_view lines);
constexpr std::string_view kBatchDeclaration =
    "batch_size: {argument: --batch-size}, accumulation: {argument: --accumulation-steps, default: 1}";

}  // namespace inquest
