#include "os/settings_file.h"

#include <unistd.h>

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/setting_keys.h"
#include "os/small_files.h"
#include "readers/slurm/host_list.h"
#include "readers/text_decoder.h"

namespace inquest {
namespace {

constexpr std::string_view kSystemStateDir = "/var/lib/inquest";

std::string xdgFolder(const char* variable, std::string_view underHome) {
  if (const std::string_view set = environmentVariable(variable); set.starts_with('/')) return std::string(set);
  const std::string_view home = environmentVariable("HOME");
  return home.empty() ? std::string() : fmt::format("{}/{}", home, underHome);
}

std::string findSettingsFile(const std::string& flag) {
  if (!flag.empty()) return flag;
  if (const std::string_view named = environmentVariable("INQUEST_CONFIG"); !named.empty()) return std::string(named);
  for (const std::string& folder : {xdgFolder("XDG_CONFIG_HOME", ".config"), std::string("/etc")}) {
    if (std::string path = folder + "/inquest/config.yaml"; !folder.empty() && access(path.c_str(), R_OK) == 0)
      return path;
  }
  return {};
}

// NOLINTNEXTLINE(misc-no-recursion): keys are two deep
void applyMember(const std::string& name, const SettingValue& value, Settings& settings) {
  const auto keys = settingKeys();
  if (const auto key = std::ranges::find(keys, name, &SettingKey::name); key != keys.end()) {
    key->apply(value, settings);
    return;
  }
  if (std::ranges::any_of(keys, [&](const SettingKey& key) { return key.name.starts_with(name + "."); })) {
    for (const auto& [key, member] : value.members()) applyMember(fmt::format("{}.{}", name, key), member, settings);
    return;
  }
  const std::string group = name.substr(0, name.find('.') + 1);
  std::set<std::string_view> known;
  if (group.empty()) known = {"schema", "nodes"};
  for (const SettingKey& key : keys) {
    if (key.name.starts_with(group)) known.insert(split(key.name.substr(group.size()), '.').front());
  }
  value.reject(fmt::format("unknown key; the keys here are {}", fmt::join(known, ", ")));
}

void applyVariables(Settings& settings) {
  for (const SettingKey& key : settingKeys()) {
    std::string variable = "INQUEST_";
    for (const char c : key.name) variable += isLower(c) ? static_cast<char>(c - 'a' + 'A') : '_';
    if (const std::string_view value = environmentVariable(variable.c_str()); key.hasVariable && !value.empty())
      key.apply(SettingValue(YAML::Node(std::string(value)), {}, variable), settings);
  }
}

void applyOverrides(const SettingFlags& flags, Settings& settings) {
  applyVariables(settings);
  if (!flags.node.empty()) settings.node = flags.node;
  if (!flags.root.empty()) settings.root = flags.root;
  if (!flags.rules.empty()) settings.rules = flags.rules;
  if (flags.timeout) settings.check.timeout = *flags.timeout;
  for (const auto& [key, value] : flags.byKey) applyMember(key, SettingValue(YAML::Node(value), {}, key), settings);
  if (settings.node.empty()) settings.node = environmentVariable("SLURMD_NODENAME");
  if (settings.node.empty()) settings.node = isNodeName(hostName()) ? hostName() : "localhost";
}

void applySection(const SettingValue& section, const FeaturesOf& featuresOf, LoadedSettings& loaded) {
  Settings changed = loaded.settings;
  std::vector<std::string> conditions;
  bool matches = true;
  for (const auto& [key, value] : section.members()) {
    if (key == "hosts") {
      std::vector<std::string> lists;
      for (const SettingValue& item : value.items()) lists.push_back(item.text());
      conditions.push_back(fmt::to_string(fmt::join(lists, ",")));
      const auto hosts = expandHostList(conditions.back());
      if (!hosts) value.reject("expected a host list such as gpu[01-64]");
      matches = matches && std::ranges::find(*hosts, changed.node) != hosts->end();
    } else if (key == "feature") {
      conditions.push_back(value.text());
      matches = matches && std::ranges::count(featuresOf(changed.node), value.text()) > 0;
    } else if (isOneOf(key, {"check", "hook", "root"})) {
      applyMember(key, value, changed);
    } else {
      value.reject("unknown key; the keys here are hosts, feature, check, hook, root");
    }
  }
  if (conditions.empty()) section.reject("each needs hosts or a feature");
  if (!matches) return;
  loaded.settings = std::move(changed);
  loaded.sections.push_back(fmt::to_string(fmt::join(conditions, " and ")));
}

void applyFile(const std::string& text, const SettingFlags& flags, const FeaturesOf& featuresOf,
               LoadedSettings& loaded) {
  std::vector<SettingValue> sections;
  for (const auto& [key, value] : SettingValue(YAML::Load(text), loaded.file, "").members()) {
    if (key == "nodes") {
      sections = value.items();
    } else if (key != "schema") {
      applyMember(key, value, loaded.settings);
    } else if (value.text() != "inquest.config/v1") {
      value.reject("this version reads inquest.config/v1");
    }
  }
  // The node's name picks the sections.
  applyOverrides(flags, loaded.settings);
  for (const SettingValue& section : sections) applySection(section, featuresOf, loaded);
}

}  // namespace

std::string defaultStateDir() {
  const std::string own = geteuid() == 0 ? "" : xdgFolder("XDG_STATE_HOME", ".local/state");
  return own.empty() ? std::string(kSystemStateDir) : own + "/inquest";
}

bool isNodeName(std::string_view name) {
  return !name.empty() && name.size() <= UINT8_MAX - 32 && isAlnum(name.front()) &&
         std::ranges::all_of(name, [](char c) { return isWordChar(c) || c == '-' || c == '.'; });
}

Result<LoadedSettings> loadSettings(const SettingFlags& flags, const FeaturesOf& featuresOf) {
  constexpr size_t kLargestSettingsFile = size_t{1} << 20U;
  LoadedSettings loaded{{}, findSettingsFile(flags.config)};
  const auto text = loaded.file.empty() ? std::string() : readRegularFile(loaded.file, kLargestSettingsFile);
  if (!text) return tl::unexpected(text.error());
  try {
    if (!text->empty()) applyFile(decodeText(*text), flags, featuresOf, loaded);
    applyOverrides(flags, loaded.settings);
  } catch (const SettingValue::Problem& problem) {
    return failure(problem.what());
  } catch (const YAML::Exception& error) {
    return failure(fmt::format("{}:{}: not YAML: {}", loaded.file, error.mark.line + 1, error.msg));
  }
  Settings& settings = loaded.settings;
  if (!isNodeName(settings.node)) return failure(fmt::format("'{}' is not a node's name", settings.node));
  if (settings.store.series.url.empty() && !settings.store.seriesWriteUrl.empty())
    return failure("series.write_url needs series.url, from which they are read back");
  if (settings.spoolDir.empty())
    settings.spoolDir = (settings.stateDir.empty() ? std::string(kSystemStateDir) : settings.stateDir) + "/spool";
  if (settings.stateDir.empty()) settings.stateDir = defaultStateDir();
  return loaded;
}

}  // namespace inquest
