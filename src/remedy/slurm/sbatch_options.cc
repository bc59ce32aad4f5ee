#include "remedy/slurm/sbatch_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace inquest {
namespace {

// Each is "name" or "name/LETTER".
constexpr std::string_view kOptionsWithValues =
    "account/A acctg-freq array/a batch bb bbf begin/b chdir/D cluster cluster-constraint clusters/M comment "
    "constraint/C container container-id core-spec/S cores-per-socket cpu-freq cpus-per-gpu cpus-per-task/c deadline "
    "delay-boot dependency/d distribution/m error/e exclude/x export export-file extra extra-node-info/B gid gpu-bind "
    "gpu-freq gpus/G gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input/i job-name/J "
    "kill-on-invalid-dep licenses/L mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network "
    "nodefile/F nodelist/w nodes/N ntasks/n ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode "
    "output/o partition/p power prefer priority profile qos/q reservation segment signal sockets-per-node switches "
    "tasks-per-node thread-spec threads-per-core time/t time-min tmp tres-bind tres-per-task uid wait-all-nodes wckey "
    "container-type mem-update resources wrap";
// Some of these take a value after '='.
constexpr std::string_view kOptionsWithoutValues =
    "contiguous exclusive get-user-env hold/H ignore-pbs nice no-kill/k no-requeue oom-kill-step overcommit/O "
    "oversubscribe/s parsable propagate quiet/Q reboot requeue spread-job stepmgr use-min-nodes verbose/v wait/W "
    "consolidate-segments resv-ports spread-segments";

struct OptionShape {
  std::string_view name;
  char letter = 0;
  bool needsValue = false;
};

const std::vector<OptionShape>& optionShapes() {
  static const std::vector<OptionShape> shapes = [] {
    std::vector<OptionShape> all;
    for (const std::string_view list : {kOptionsWithValues, kOptionsWithoutValues}) {
      for (const std::string_view entry : split(list, ' '))
        all.push_back(
            {entry.substr(0, entry.find('/')), contains(entry, "/") ? entry.back() : '\0', list == kOptionsWithValues});
    }
    return all;
  }();
  return shapes;
}

/// As getopt does, it takes the start of a name if no other has it.
const OptionShape* shapeNamed(std::string_view name) {
  const auto& shapes = optionShapes();
  if (const auto exact = std::ranges::find(shapes, name, &OptionShape::name); exact != shapes.end()) return &*exact;
  const auto fits = [&](const OptionShape& shape) { return shape.name.starts_with(name); };
  return std::ranges::count_if(shapes, fits) == 1 ? &*std::ranges::find_if(shapes, fits) : nullptr;
}

/// Adds the options of one word, and says whether the last of them waits for its value.
Result<bool> addOptionsOfWord(std::string_view word, SbatchOptions& options) {
  if (word.starts_with("--")) {
    const size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals).substr(2);
    const OptionShape* shape = shapeNamed(name);
    const bool hasValue = equals != std::string_view::npos;
    // One of a site's plugins may or may not take the next word.
    if (shape == nullptr && !hasValue)
      return failure(fmt::format("inquest does not know sbatch's option {}", shortened(word, 40)));
    options.push_back({std::string(shape == nullptr ? name : shape->name)});
    if (hasValue) options.back().value = word.substr(equals + 1);
    return !hasValue && shape->needsValue;
  }
  for (size_t at = 1; at < word.size(); ++at) {
    const auto shape = std::ranges::find(optionShapes(), word[at], &OptionShape::letter);
    if (shape == optionShapes().end())
      return failure(fmt::format("inquest does not know sbatch's option -{}", word[at]));
    options.push_back({std::string(shape->name)});
    if (!shape->needsValue) continue;
    if (at + 1 < word.size()) options.back().value = word.substr(at + 1);
    return at + 1 == word.size();
  }
  return false;
}

/// Gives the number of further words that belong to the value.
size_t extendValue(SbatchOption& option, std::span<const std::string> rest, const SbatchOptions& known) {
  const auto with = [&](size_t count) {
    return fmt::format("{}{}{}", option.value.value_or(""), count > 0 ? " " : "", fmt::join(rest.first(count), " "));
  };
  for (const auto& [name, text] : known) {
    const auto count = static_cast<size_t>(std::ranges::count(text.value_or(""), ' '));
    if (name != option.name || count > rest.size() || with(count) != text) continue;
    option.value = text;
    return count;
  }
  if (option.name != "wrap") return 0;
  option.value = with(rest.size());
  return rest.size();
}

constexpr std::string_view kDirective = "#SBATCH";

std::vector<std::string> wordsOfDirective(std::string_view line) {
  std::vector<std::string> words;
  char quote = 0;
  bool isInWord = false;
  for (size_t at = kDirective.size(); at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
    const char c = line[at];
    const bool wasInWord = std::exchange(isInWord, quote != 0 || (!isBlank(c) && c != '\r'));
    if (!isInWord) continue;
    if (!wasInWord) words.emplace_back();
    if (c == '\\' && at + 1 < line.size()) {
      words.back() += line[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

Result<SbatchOptions> optionsOfDirective(std::string_view line) {
  const std::vector<std::string> words = wordsOfDirective(line);
  auto read = readSbatchOptions(words);
  if (!read) return tl::unexpected(read.error());
  if (read->length == words.size()) return std::move(read->options);
  return failure(isOneOf(words[read->length], {"hetjob", "packjob"}) ? "it is a heterogeneous job"
                                                                     : "an #SBATCH line has a word that is no option");
}

/// sbatch reads none after the first command.
std::vector<std::string_view> directiveLinesOf(std::string_view script) {
  std::vector<std::string_view> lines;
  for (const std::string_view line : split(script, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) break;
    if (line.starts_with(kDirective)) lines.push_back(line);
  }
  return lines;
}

std::string quotedForDirective(const SbatchOption& option) {
  std::string word;
  for (const char c : option.word()) {
    if (c == '\\' || c == '"') word += '\\';
    word += c;
  }
  return word.find_first_of(" \t#'") == std::string::npos ? word : '"' + word + '"';
}

}  // namespace

Result<ReadOptions> readSbatchOptions(std::span<const std::string> words, const SbatchOptions& known) {
  ReadOptions read;
  while (read.length < words.size() && words[read.length].size() > 1 && words[read.length].starts_with('-')) {
    const std::string& word = words[read.length++];
    if (word == "--") break;
    const auto waits = addOptionsOfWord(word, read.options);
    if (!waits) return tl::unexpected(waits.error());
    SbatchOption& option = read.options.back();
    if (*waits && read.length == words.size()) return failure(option.word() + " has no value");
    if (*waits) option.value = words[read.length++];
    if (option.value) read.length += extendValue(option, words.subspan(read.length), known);
  }
  return read;
}

bool isLongSbatchOption(std::string_view word) {
  return word.starts_with("--") &&
         std::ranges::count(optionShapes(), word.substr(0, word.find('=')).substr(2), &OptionShape::name) > 0;
}

std::string valueOfOption(const SbatchOptions& options, std::string_view name) {
  const auto found = std::ranges::find(options.rbegin(), options.rend(), name, &SbatchOption::name);
  return found == options.rend() ? "" : found->value.value_or("");
}

bool hasOption(const SbatchOptions& options, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(options, [&](const SbatchOption& option) { return isOneOf(option.name, names); });
}

Result<SbatchOptions> directivesOf(std::string_view script) {
  SbatchOptions all;
  for (const std::string_view line : directiveLinesOf(script)) {
    auto options = optionsOfDirective(line);
    if (!options) return options;
    all.insert(all.end(), options->begin(), options->end());
  }
  return all;
}

std::string withoutDirectives(std::string_view script, std::span<const std::string_view> names) {
  const auto isDropped = [&](const SbatchOption& option) { return std::ranges::count(names, option.name) > 0; };
  std::string changed;
  size_t copied = 0;
  for (const std::string_view line : directiveLinesOf(script)) {
    SbatchOptions options = optionsOfDirective(line).value_or(SbatchOptions());
    if (std::erase_if(options, isDropped) == 0) continue;
    const auto start = static_cast<size_t>(line.data() - script.data());
    changed += script.substr(copied, start - copied);
    changed += options.empty() ? "#" : kDirective;
    for (const SbatchOption& option : options) changed += " " + quotedForDirective(option);
    copied = start + line.size();
  }
  return changed.append(script.substr(copied));
}

}  // namespace inquest
