#include "remedy/slurm/submission.h"

#include <fmt/format.h>

#include "base/text.h"
#include "remedy/slurm/retry_mark.h"

namespace inquest {
namespace {

constexpr std::string_view kWrapHeader = "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n";

tl::unexpected<Error> lostQuoting(std::string_view doubt) {
  return failure(fmt::format("Slurm keeps its submit line without the quoting, so {}", doubt));
}

std::vector<std::string> wordsBetweenBlanks(std::string_view text) {
  const auto pieces = split(text, ' ');
  return {pieces.begin(), pieces.end()};
}

bool mayEndWithOptions(std::string_view command, const SbatchOptions& known) {
  constexpr size_t kLongestTail = 200;
  const std::vector<std::string> words = wordsBetweenBlanks(command);
  for (size_t count = 1; count < words.size() && count <= kLongestTail; ++count) {
    const auto tail = std::span(words).last(count);
    if (isLongSbatchOption(tail.front())) return true;
    if (tail.front().starts_with("--")) continue;
    if (const auto read = readSbatchOptions(tail, known); read && read->length == count) return true;
  }
  return false;
}

Result<Submission> wrappedSubmission(SbatchOptions options, const SubmissionHints& hints) {
  const std::string command = valueOfOption(options, "wrap");
  // inquest itself puts --wrap last.
  const bool isOurs = markIn(valueOfOption(options, "comment")).has_value();
  if (hints.script.empty() ? !isOurs && mayEndWithOptions(command, hints.values)
                           : wrappedCommandOf(hints.script) != command)
    return lostQuoting("it is not clear where the command of --wrap ends");
  std::erase_if(options, [](const SbatchOption& option) { return option.name == "wrap"; });
  return Submission{std::move(options), fmt::format("{}{}\n", kWrapHeader, command)};
}

}  // namespace

std::optional<std::string> wrappedCommandOf(std::string_view script) {
  if (!script.starts_with(kWrapHeader)) return std::nullopt;
  script.remove_prefix(kWrapHeader.size());
  if (script.ends_with('\n')) script.remove_suffix(1);
  return std::string(script);
}

Result<Submission> parseSubmitLine(std::string_view line, const SubmissionHints& hints) {
  const std::vector<std::string> all = wordsBetweenBlanks(line);
  if (all.empty() || !baseName(all.front()).starts_with("sbatch")) return failure("sbatch did not submit it");
  const auto words = std::span(all).subspan(1);
  SbatchOptions known = hints.values;
  if (auto command = wrappedCommandOf(hints.script)) known.push_back({"wrap", std::move(command)});
  auto read = readSbatchOptions(words, known);
  if (!read) return tl::unexpected(read.error());
  const auto rest = words.subspan(read->length);
  if (!rest.empty() && rest.front() == ":") return failure("it is a heterogeneous job");
  const bool isWrapped = hasOption(read->options, {"wrap"});
  if (!rest.empty() && (isWrapped || !hints.namesScript(rest.front())))
    return lostQuoting(fmt::format("it is not clear where its options end: '{}' is no script that can be found",
                                   shortened(rest.front(), 60)));
  if (isWrapped) return wrappedSubmission(std::move(read->options), hints);
  Submission submission{std::move(read->options), hints.script};
  if (rest.empty()) return submission;
  if (rest.front() != "/dev/stdin") submission.scriptPath = rest.front();
  submission.arguments.assign(rest.begin() + 1, rest.end());
  return submission;
}

Result<void> checkArguments(const Submission& submission) {
  constexpr CharSet kPlain = CharSet::alnumAnd("-_=+.,:/@%~[]");
  const std::vector<std::string>& words = submission.arguments;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    const bool wasQuoted = word.empty() || !std::ranges::all_of(word, [&](char c) { return kPlain.has(c); });
    const bool followsFlag = index > 0 && words[index - 1].starts_with('-') && !contains(words[index - 1], "=");
    const bool isReadByNumber =
        containsAny(submission.script, {fmt::format("${}", index + 1), fmt::format("${{{}", index + 1)});
    const bool standsAlone =
        index == 0 || word.starts_with('-') || contains(word, "=") || followsFlag || isReadByNumber;
    if (words.size() > 1 && (wasQuoted || !standsAlone))
      return lostQuoting(fmt::format("it is not clear where the script's argument {} begins and ends", index + 1));
  }
  return {};
}

Result<SbatchOptions> allOptionsOf(const Submission& submission) {
  return directivesOf(submission.script).map([&](SbatchOptions options) {
    options.insert(options.end(), submission.options.begin(), submission.options.end());
    return options;
  });
}

Program programOf(const Submission& submission, const Fields& environment) {
  Program program{{submission.script}, environment};
  program.words.insert(program.words.end(), submission.arguments.begin(), submission.arguments.end());
  const std::string exported = valueOfOption(allOptionsOf(submission).value_or(submission.options), "export");
  for (const std::string_view entry : split(exported, ',')) {
    if (const size_t equals = entry.find('='); equals != std::string_view::npos)
      program.variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return program;
}

}  // namespace inquest
