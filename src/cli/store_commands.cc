#include "cli/store_commands.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "server/further_clusters.h"
#include "server/storage/store_copy.h"

namespace inquest {
namespace {

Result<Settings> settingsOfCluster(const LoadedSettings& main, const std::string& name) {
  if (name.empty()) return main.settings;
  return furtherClustersOf(main).and_then([&](const auto& all) -> Result<Settings> {
    if (!all.contains(name)) return failure(fmt::format("--cluster: serve.clusters has no '{}'", name));
    return all.at(name).settings;
  });
}

std::string copyAsText(std::string_view action, const Json& copied) {
  const auto countAt = [&](std::string_view key) { return static_cast<size_t>(integerAt(copied, key).value_or(0)); };
  std::string text = fmt::format("Copied {} and {} ({}).", counted(countAt("runs"), "run"),
                                 counted(countAt("files"), "file"), counted(countAt("bytes"), "byte"));
  if (action == "move") text += " The embedded store is left as it was; docs/operations.md says what can be removed.";
  if (action == "restore")
    text += " All acting is paused, since the journal ends at the backup; lift that on the dashboard.";
  return text + "\n";
}

}  // namespace

Result<Output> runStore(const CommonOptions& common, std::string_view action, const StoreOptions& options) {
  return settingsOfCluster(common.loaded, options.cluster)
      .and_then([&](const Settings& settings) {
        if (action == "move") return moveStore(settings);
        return (action == "backup" ? backUpStore : restoreStore)(settings, options.folder);
      })
      .map([&](const Json& copied) {
        return Output{common.wantsJson() ? formatJson(copied) : copyAsText(action, copied)};
      });
}

}  // namespace inquest
