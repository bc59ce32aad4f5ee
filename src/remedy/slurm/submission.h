#pragma once

#include <functional>

#include "model/retry.h"
#include "remedy/slurm/sbatch_options.h"

// How a job was submitted. Slurm keeps the submit line with its words joined by blanks, so the quoting is lost.
namespace inquest {

struct Submission {
  /// Of the command line, without --wrap.
  SbatchOptions options;
  /// Empty if only its file has it.
  std::string script;
  /// As it was typed; empty for --wrap and for standard input.
  std::string scriptPath;
  std::vector<std::string> arguments;
};

/// What else is known of the job, which settles most doubts.
struct SubmissionHints {
  /// Empty if Slurm no longer has it.
  std::string script;
  /// Its name, comment and folder, as the options that would give them.
  SbatchOptions values;
  std::function<bool(const std::string& word)> namesScript;
};

/// It fails where the line could have been typed in two ways that matter.
Result<Submission> parseSubmitLine(std::string_view line, const SubmissionHints& hints);

/// With the script at hand: fails if two arguments may have been one.
Result<void> checkArguments(const Submission& submission);

/// The command that --wrap made this script of.
std::optional<std::string> wrappedCommandOf(std::string_view script);

/// The script's options, then the command line's, which overrule them.
Result<SbatchOptions> allOptionsOf(const Submission& submission);

/// `environment` is the job's own, if Slurm kept it.
Program programOf(const Submission& submission, const Fields& environment);

}  // namespace inquest
