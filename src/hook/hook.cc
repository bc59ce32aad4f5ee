#include "hook/hook.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fmt/format.h>

#include "base/text.h"
#include "hook/hook_run.h"
#include "investigate/site_rules.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "slurm/node_config.h"

namespace inquest {
namespace {

constexpr std::chrono::seconds kHookLimit(19);
constexpr std::chrono::seconds kSlurmPatience(5);
constexpr std::string_view kFailEpilog = "fail";

std::string_view hookContext() { return environmentVariable("SLURM_SCRIPT_CONTEXT"); }

HookOutcome giveUp(const NodeStore& store, std::string_view why, bool isForNhc) {
  logHook(store, why);
  return {0, isForNhc ? standingAnswerForNhc(store) : ""};
}

std::string runHealthCheck(const HookRun& run, bool isForNhc) {
  const NodeFiles look = run.checker.collect({});
  NodeHealth health = run.checker.grade(look);
  if (isForNhc && modificationTime(run.store.pathOf(kFailedDeepLook)))
    run.checker.addFailedDeepCheck(run.store, health);
  if (const auto kept = run.store.keep(kLatestLook, look); !kept) logHook(run.store, kept.error().message);
  std::string answer;
  if (isForNhc) {
    answer = answerForNhc(health, run);
  } else {
    respondTo(health, run, /*isWholeCheck=*/true);
  }
  publishInBackground(run);
  return answer;
}

std::string work(const Settings& settings, bool isForNhc) {
  const NodeStore store(settings, settings.node);
  auto rules = store.prepare().and_then([&] { return loadSiteRules(settings.rules); });
  if (!rules) return giveUp(store, rules.error().message, isForNhc).out;
  const NodeChecker checker(settings, std::move(*rules));
  const HookRun run{settings, checker, store, {settings, kSlurmPatience}};
  if (isForNhc || hookContext().empty()) return runHealthCheck(run, isForNhc);
  if (hookContext() == "prolog_slurmd") runProlog(run);
  return hookContext() == "epilog_slurmd" && runEpilog(run) ? std::string(kFailEpilog) : "";
}

}  // namespace

void logHook(const NodeStore& store, std::string_view text) {
  constexpr off_t kLargestLog = off_t{1} << 20U;
  const std::string line = printable(text);
  fmt::print(stderr, "inquest: {}\n", line);
  const std::string path = store.pathOf("hook.log");
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && status.st_size > kLargestLog)
    static_cast<void>(rename(path.c_str(), (path + ".1").c_str()));
  if (!store.prepare()) return;
  Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR))
      .writeAll(fmt::format("{} {} {}\n", formatRfc3339(currentTime()),
                            hookContext().empty() ? "health_check" : hookContext(), line));
}

bool isCalledBySlurm() {
  return !hookContext().empty() ||
         (!environmentVariable("SLURMD_NODENAME").empty() && environmentVariable("SLURM_JOB_ID").empty());
}

HookOutcome runHook(const SettingFlags& flags, std::optional<Duration> nhcLimit) {
  if (!nhcLimit && !isOneOf(hookContext(), {"prolog_slurmd", "epilog_slurmd"}) &&
      !(hookContext().empty() && environmentVariable("SLURM_JOB_ID").empty()))
    return {0, {}, "inquest: the hook is for HealthCheckProgram, Prolog and Epilog, and does nothing here\n"};
  auto loaded = loadSettings(flags, featuresOfNode);
  if (!loaded) {
    const std::string_view state = environmentVariable("INQUEST_STATE_DIR");
    const std::string node(flags.node.empty() ? environmentVariable("SLURMD_NODENAME") : flags.node);
    const NodeStore store({.stateDir = state.empty() ? defaultStateDir() : std::string(state)},
                          isNodeName(node) ? node : hostName());
    return giveUp(store, "nothing was checked: " + loaded.error().message, nhcLimit.has_value());
  }
  Settings& settings = loaded->settings;
  Duration limit = std::min<Duration>(nhcLimit.value_or(kHookLimit), kHookLimit);
  // A hung driver must be noticed in time to answer.
  if (nhcLimit) settings.check.timeout = std::min(settings.check.timeout, limit / 2);
  if (hookContext() == "epilog_slurmd" && epilogRunsDeepCheck(settings.hook)) limit += settings.check.deepTimeout;
  // Whatever crashes or hangs does so in the child. One that is only slow finishes by itself.
  const Finished done = Child::call([&] { return work(settings, nhcLimit.has_value()); },
                                    {.timeout = limit, .atDeadline = AtDeadline::kLeave})
                            .finish();
  if (!done.ok())
    return giveUp(NodeStore(settings, settings.node), "the hook's work did not end well: " + done.problem(),
                  nhcLimit.has_value());
  return {done.out == kFailEpilog ? 1 : 0, nhcLimit ? done.out : "", done.err};
}

}  // namespace inquest
