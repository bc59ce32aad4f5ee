#include "remedy/slurm/resubmission.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantity.h"
#include "base/text.h"
#include "readers/slurm/host_list.h"
#include "remedy/program.h"

namespace inquest {
namespace {

/// Changes options wherever they stand: on the command line or in the script.
class OptionEditor {
 public:
  OptionEditor(SbatchOptions all, std::vector<Change>& changes) : all_(std::move(all)), changes_(changes) {}

  bool has(std::initializer_list<std::string_view> names) const { return hasOption(all_, names); }
  std::string valueOf(std::string_view name) const { return valueOfOption(all_, name); }

  void dropQuietly(std::initializer_list<std::string_view> names) { dropped_.insert(dropped_.end(), names); }
  void drop(std::string_view name) {
    if (has({name})) changes_.push_back({fmt::format("--{}", name), valueOf(name), {}});
    dropped_.push_back(name);
  }
  void set(std::string_view name, std::string value) {
    dropped_.push_back(name);
    added_.push_back({std::string(name), std::move(value)});
  }
  void change(std::string_view name, std::string value) {
    if (value != valueOf(name)) changes_.push_back({fmt::format("--{}", name), valueOf(name), value});
    set(name, std::move(value));
  }

  std::vector<std::string> wordsFrom(const SbatchOptions& commandLine) const {
    std::vector<std::string> words = {"--parsable", "--hold"};
    for (const SbatchOption& option : commandLine) {
      if (std::ranges::count(dropped_, option.name) == 0) words.push_back(option.word());
    }
    std::ranges::transform(added_, std::back_inserter(words), &SbatchOption::word);
    return words;
  }
  std::string scriptFrom(std::string_view script) const { return withoutDirectives(script, dropped_); }

 private:
  SbatchOptions all_;
  std::vector<Change>& changes_;
  std::vector<std::string_view> dropped_;
  SbatchOptions added_;
};

Result<void> editPlacement(OptionEditor& editor, JobAsItStands& job, const Adaptation& adaptation) {
  if (const std::string list = editor.valueOf("exclude"); !list.empty()) {
    const auto nodes = contains(list, "/") ? std::nullopt : expandHostList(list);
    if (!nodes && job.excludedNodes.empty()) return failure("its --exclude is no list of nodes that inquest can read");
    job.excludedNodes = unionOfNodes(job.excludedNodes, nodes.value_or(std::vector<std::string>()));
  }
  if (const auto nodes = unionOfNodes(job.excludedNodes, adaptation.avoidedNodes); !nodes.empty())
    editor.set("exclude", fmt::to_string(fmt::join(nodes, ",")));
  const bool hasNodesInFile = editor.has({"nodefile"}) || contains(editor.valueOf("nodelist"), "/");
  if (hasNodesInFile ? !adaptation.avoidedNodes.empty()
                     : namesAnyNode(editor.valueOf("nodelist"), adaptation.avoidedNodes)) {
    editor.drop("nodelist");
    editor.drop("nodefile");
    if (!editor.has({"nodes"})) editor.set("nodes", std::to_string(job.nodes));
  }
  const bool keepsMemory = job.wasRequeued && editor.has({"mem", "mem-per-cpu", "mem-per-gpu"});
  if (const auto memory = !adaptation.memory && keepsMemory ? job.memory : adaptation.memory) {
    editor.dropQuietly({"mem-per-cpu", "mem-per-gpu"});
    editor.set("mem", fmt::format("{}M", wholeMebibytes(*memory)));
  }
  return {};
}

/// They go into --export, so that the submit line tells them to the next retry.
Result<Fields> editVariables(OptionEditor& editor, const Program& program, const Adaptation& adaptation) {
  Fields variables;
  for (const auto& [knob, value] : adaptation.settings) {
    if (!program.variables.contains(knob.variable)) continue;
    if (value.find_first_of(", \t\n'\"") != std::string::npos)
      return failure(
          fmt::format("--export cannot carry the value of {}, which has a comma, a blank or a quote", knob.variable));
    variables[knob.variable] = value;
  }
  if (variables.empty()) return variables;
  const std::string before = editor.has({"export"}) ? editor.valueOf("export") : "ALL";
  std::vector<std::string> entries;
  for (const std::string_view entry : split(before, ',')) {
    if (!isOneOf(lowerCased(entry), {"", "none", "nil"}) &&
        !variables.contains(std::string(entry.substr(0, entry.find('=')))))
      entries.emplace_back(entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  editor.set("export", fmt::to_string(fmt::join(entries, ",")));
  return variables;
}

/// Only for one task on one node, since tasks are laid out by the GPUs.
Result<void> editGpus(OptionEditor& editor, const JobAsItStands& job, int64_t gpus) {
  const auto isSeveral = [&](std::string_view name) { return !isOneOf(editor.valueOf(name), {"", "1"}); };
  if (job.nodes > 1 || isSeveral("ntasks") || isSeveral("ntasks-per-node") || isSeveral("tasks-per-node") ||
      editor.has({"ntasks-per-gpu", "gpus-per-task", "gpus-per-socket"}))
    return failure("inquest changes the GPUs only of a job with one task on one node");
  bool isChanged = false;
  for (const std::string_view name : {"gres", "gpus", "gpus-per-node"}) {
    if (!editor.has({name})) continue;
    const std::string before = editor.valueOf(name);
    std::vector<std::string> entries;
    for (const std::string_view entry : split(before, ',')) {
      const size_t count = entry.rfind(':') + 1;
      const bool isOfGpus = (name != "gres" || entry.starts_with("gpu:")) && parseInteger(entry.substr(count));
      entries.push_back(isOfGpus ? fmt::format("{}{}", entry.substr(0, count), gpus) : std::string(entry));
      isChanged = isChanged || isOfGpus;
    }
    editor.change(name, fmt::to_string(fmt::join(entries, ",")));
  }
  return isChanged ? Result<void>() : failure("none of --gres, --gpus and --gpus-per-node gives its number of GPUs");
}

Result<void> editTask(OptionEditor& editor, std::string_view script, const std::string& id) {
  if (!contains(id, "_")) return {};
  if (containsAny(script,
                  {"SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MIN", "SLURM_ARRAY_TASK_MAX", "SLURM_ARRAY_TASK_STEP"}))
    return failure("its script reads the size of the array, which would differ for one task alone");
  editor.set("array", id.substr(id.find('_') + 1));
  return {};
}

}  // namespace

std::vector<std::string> unionOfNodes(std::vector<std::string> some, const std::vector<std::string>& more) {
  some.insert(some.end(), more.begin(), more.end());
  std::ranges::sort(some);
  some.erase(std::ranges::unique(some).begin(), some.end());
  return some;
}

bool namesAnyNode(std::string_view hostList, const std::vector<std::string>& nodes) {
  const auto named = expandHostList(hostList).value_or(std::vector<std::string>());
  return std::ranges::find_first_of(named, nodes) != named.end();
}

int64_t wholeMebibytes(int64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

std::vector<Change> placementChanges(const JobAsItStands& job, const Adaptation& adaptation) {
  std::vector<Change> changes;
  const auto before = unionOfNodes(job.excludedNodes, {});
  if (const auto after = unionOfNodes(before, adaptation.avoidedNodes); after != before)
    changes.push_back({"--exclude", fmt::to_string(fmt::join(before, ",")), fmt::to_string(fmt::join(after, ","))});
  if (adaptation.memory && adaptation.memory != job.memory)
    changes.push_back({"--mem", job.memory ? formatBytes(*job.memory) : "", formatBytes(*adaptation.memory)});
  return changes;
}

Result<Resubmission> resubmissionOf(const Submission& submission, const JobAsItStands& job,
                                    const Adaptation& adaptation, const Lineage& lineage, const RetryMark& mark) {
  auto options = allOptionsOf(submission);
  if (!options) return tl::unexpected(options.error());
  Program program = programOf(submission, job.environment);
  auto changes = applySettings(program, adaptation.settings);
  if (!changes) return tl::unexpected(changes.error());
  OptionEditor editor(std::move(*options), *changes);
  if (parseInteger(editor.valueOf("export-file"))) return failure("its variables came from a file descriptor");
  JobAsItStands placed = job;
  auto variables =
      editPlacement(editor, placed, adaptation)
          .and_then([&] { return adaptation.gpus ? editGpus(editor, job, *adaptation.gpus) : Result<void>(); })
          .and_then([&] { return editTask(editor, submission.script, job.id); })
          .and_then([&] { return editVariables(editor, program, adaptation); });
  if (!variables) return tl::unexpected(variables.error());
  std::ranges::copy(placementChanges(placed, adaptation), std::back_inserter(*changes));
  // A singleton keeps two copies from running at once; other conditions were met when it first started.
  if (editor.valueOf("dependency") != "singleton") editor.drop("dependency");
  editor.drop("begin");
  editor.dropQuietly({"wait", "hold", "parsable", "quiet", "verbose", "uid", "gid"});
  editor.set("job-name", job.name);
  editor.set("chdir", job.workDir);
  editor.set("comment", lineageAsWord(lineage));
  editor.set("comment", commentWith(editor.valueOf("comment"), mark));

  Resubmission again{editor.wordsFrom(submission.options), {}, std::move(*variables), std::move(*changes)};
  // As --wrap, the command outlives the controller's memory of the job.
  if (const auto command = wrappedCommandOf(program.words.front()); command && program.words.size() == 1) {
    again.arguments.push_back("--wrap=" + *command);
  } else {
    again.script = editor.scriptFrom(program.words.front());
    again.arguments.emplace_back("/dev/stdin");
    again.arguments.insert(again.arguments.end(), program.words.begin() + 1, program.words.end());
  }
  return again;
}

}  // namespace inquest
