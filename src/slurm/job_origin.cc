#include "slurm/job_origin.h"

#include <set>

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"

namespace inquest {
namespace {

std::string_view withoutLastLineFeed(std::string_view text) {
  return text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0));
}

/// What follows the title and its underline. Empty if the site does not keep it.
std::string storedText(const SlurmClient& slurm, const JobAttempt& attempt, const std::string& flag) {
  const std::string text = slurm.run({"sacct", "--jobs=" + attempt.id, flag}).value_or("");
  const size_t underline = text.find("---\n");
  if (underline == std::string::npos || trim(std::string_view(text).substr(underline + 4)) == "NONE") return {};
  return std::string(withoutLastLineFeed(std::string_view(text).substr(underline + 4)));
}

/// Of "cpu=2,mem=200M,node=1,gres/gpu=2".
std::string_view amountInTres(std::string_view tres, std::string_view name) {
  for (const std::string_view entry : split(tres, ',')) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('=')) return entry.substr(name.size() + 1);
  }
  return {};
}

/// Nothing for 0, which asks for all that a node has.
std::optional<int64_t> bytesOfSlurmSize(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto bytes = parseBytes(fmt::format("{}{}i", text, isDigit(text.back()) ? "M" : ""));
  return bytes > 0 ? bytes : std::nullopt;
}

}  // namespace

Result<std::optional<QueuedJob>> queuedJob(const SlurmClient& slurm, const std::string& id) {
  const auto text = slurm.run(
      {"squeue", "--all", "--noheader", "--array", "--states=all", "--format=%i|%U|%T|%r|%Q|%k", "--jobs=" + id});
  if (!text && !contains(text.error().message, "Invalid job id")) return tl::unexpected(text.error());
  const std::string all = text.value_or("");
  const std::string_view row = withoutLastLineFeed(all);
  const auto cells = split(row, '|');
  if (cells.size() < 6) return std::nullopt;
  const std::string_view comment = row.substr(static_cast<size_t>(cells[5].data() - row.data()));
  return QueuedJob{std::string(cells[0]),
                   static_cast<uid_t>(parseInteger(cells[1]).value_or(-1)),
                   std::string(cells[2]),
                   std::string(cells[3]),
                   cells[2] == "PENDING" && cells[4] == "0",
                   std::string(comment == "(null)" ? "" : comment)};
}

std::string accountedField(const SlurmClient& slurm, const std::string& id, std::string_view field) {
  const std::string text = slurm
                               .run({"sacct", "--allocations", "--noheader", "--parsable2", "--jobs=" + id,
                                     fmt::format("--format={}", field)})
                               .value_or("");
  return std::string(withoutLastLineFeed(text));
}

std::string batchScriptOf(const SlurmClient& slurm, const JobAttempt& attempt) {
  // scontrol exits 0 also when it has none.
  std::string script =
      attempt.record.empty() ? "" : slurm.run({"scontrol", "write", "batch_script", attempt.rawId, "-"}).value_or("");
  if (!script.starts_with("#!")) script = storedText(slurm, attempt, "--batch-script");
  return script.starts_with("#!") ? script : "";
}

Fields storedEnvironmentOf(const SlurmClient& slurm, const JobAttempt& attempt) {
  constexpr CharSet kInName = CharSet::alnumAnd("_%()");
  const std::string text = storedText(slurm, attempt, "--env-vars");
  Fields variables;
  std::string name;
  bool isInFunction = false;
  for (const std::string_view line : split(withoutLastLineFeed(text), '\n')) {
    const std::string_view start = line.substr(0, line.find('='));
    if (!isInFunction && !start.empty() && start != line &&
        std::ranges::all_of(start, [&](char c) { return kInName.has(c); })) {
      name = start;
      variables[name] = line.substr(start.size() + 1);
      isInFunction = name.starts_with("BASH_FUNC_") && !line.ends_with('}');
    } else if (!name.empty()) {
      variables[name].append("\n").append(line);
      isInFunction = isInFunction && line != "}";
    }
  }
  std::erase_if(variables, [](const auto& variable) { return variable.first.starts_with("SLURM_"); });
  return variables;
}

JobShape shapeOfJob(const SlurmClient& slurm, const JobAttempt& attempt) {
  const std::string row = accountedField(slurm, attempt.id, "Partition,AllocTRES,ReqTRES");
  auto cells = split(row, '|');
  cells.resize(3);
  const auto inRecord = [&](std::string_view key) { return scontrolValue(attempt.record, key); };
  // The first to name an amount counts.
  const std::string tres =
      fmt::format("{},{},{},{},{}", inRecord("AllocTRES"), inRecord("TRES"), cells[1], inRecord("ReqTRES"), cells[2]);
  JobShape shape{attempt.record.empty() ? std::string(cells[0]) : inRecord("Partition")};
  shape.nodes = std::max<int64_t>(parseInteger(amountInTres(tres, "node")).value_or(std::ssize(attempt.nodes)), 1);
  shape.gpus = parseInteger(amountInTres(tres, "gres/gpu")).value_or(0) / shape.nodes;
  shape.memory = bytesOfSlurmSize(inRecord("MinMemoryNode"));
  if (const auto total = bytesOfSlurmSize(amountInTres(tres, "mem")); total && !shape.memory)
    shape.memory = *total / shape.nodes;
  return shape;
}

std::optional<int64_t> largestMemoryIn(const SlurmClient& slurm, const std::string& partition) {
  // sinfo refuses --all beside --partition, which shows a hidden partition too.
  const std::string sizes =
      slurm.run({"sinfo", "--noheader", "--exact", "--format=%m", "--partition=" + partition}).value_or("");
  std::optional<int64_t> most;
  for (const std::string_view size : split(sizes, '\n')) most = std::max(most, bytesOfSlurmSize(trim(size)));
  return most;
}

std::vector<std::string> nodesOfPartition(const SlurmClient& slurm, const std::string& partition) {
  const std::string listed =
      slurm.run({"sinfo", "--noheader", "--Node", "--format=%N", "--partition=" + partition}).value_or("");
  std::set<std::string> nodes;
  for (const std::string_view line : split(listed, '\n')) {
    if (!trim(line).empty()) nodes.emplace(trim(line));
  }
  return {nodes.begin(), nodes.end()};
}

Result<std::vector<ListedJob>> commentsOfUser(const SlurmClient& slurm, uid_t user) {
  return slurm
      .run({"squeue", "--all", "--noheader", "--states=all", "--sort=i", "--format=%F|%k",
            fmt::format("--user={}", user)})
      .map([](const std::string& text) {
        std::vector<ListedJob> jobs;
        for (const std::string_view line : split(text, '\n')) {
          const size_t bar = line.find('|');
          if (bar != std::string_view::npos && parseInteger(line.substr(0, bar))) {
            jobs.push_back({std::string(line.substr(0, bar)), std::string(line.substr(bar + 1))});
          } else if (!jobs.empty()) {
            jobs.back().text.append("\n").append(line);
          }
        }
        return jobs;
      });
}

}  // namespace inquest
