#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "investigate/site_rules.h"
#include "model/health.h"
#include "os/child.h"
#include "server/further_clusters.h"

namespace inquest {
namespace {

/// What is valid, and is still unlikely to be meant.
std::vector<std::string> doubtsAbout(const Settings& settings) {
  std::vector<std::string> doubts;
  const auto find = [&](const std::string& key, const Command& command) {
    if (!command.empty() && findProgram(command.front(), settings.path).empty())
      doubts.push_back(fmt::format("{}: {} was not found on this machine", key, command.front()));
  };
  find("notify", settings.notify);
  find("check.amd_deep_command", settings.check.amdDeepCommand);
  for (const SiteCheck& site : settings.check.site) find("check.site", site.command);
  for (const auto& [check, grade] : settings.check.grades) {
    if (check.starts_with(kSiteCheckPrefix) &&
        std::ranges::count(settings.check.site, check.substr(kSiteCheckPrefix.size()), &SiteCheck::name) == 0)
      doubts.push_back(fmt::format("check.grades: this node has no check {}", check));
  }
  return doubts;
}

}  // namespace

Result<Output> runConfigCheck(const CommonOptions& common) {
  const auto& [settings, file, sections] = common.loaded;
  if (const auto rules = loadRules(settings.rules); !rules) return tl::unexpected(rules.error());
  if (const auto further = furtherClustersOf(common.loaded); !further) return tl::unexpected(further.error());
  const std::vector<std::string> doubts = doubtsAbout(settings);
  if (common.wantsJson()) {
    return Output{formatJson(JsonObject{{"schema", "inquest.config_check/v1"},
                                        {"file", orNull(file)},
                                        {"node", settings.node},
                                        {"sections", jsonArray(sections, std::identity())},
                                        {"mode", nameOf(settings.hook.mode)},
                                        {"state_dir", settings.stateDir},
                                        {"spool_dir", settings.spoolDir},
                                        {"warnings", jsonArray(doubts, std::identity())}})};
  }
  std::string text = file.empty() ? "There is no settings file, so the defaults apply.\n" : file + " is valid.\n";
  text += fmt::format("Node {}{}{}; hook.mode is {}; state in {}; spool in {}\n", settings.node,
                      sections.empty() ? "" : ", in the sections ", fmt::join(sections, " + "),
                      nameOf(settings.hook.mode), settings.stateDir, settings.spoolDir);
  for (const std::string& doubt : doubts) text += "Warning: " + doubt + "\n";
  return Output{printable(text, /*keepLineFeeds=*/true)};
}

}  // namespace inquest
