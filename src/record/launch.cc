#include "record/launch.h"

#include "readers/document.h"

namespace inquest {
namespace {

JsonObject objectOfTexts(const std::map<std::string, std::string>& texts) {
  JsonObject object;
  for (const auto& [name, text] : texts) object[name] = text;
  return object;
}

std::map<std::string, std::string> textsOfObject(const Json& json) {
  std::map<std::string, std::string> texts;
  for (const auto& entry : json.is_object() ? json.get_object() : JsonObject())
    texts[entry.key()] = textAt(entry.value(), "");
  return texts;
}

}  // namespace

Json launchAsJson(const Launch& launch) {
  return JsonObject{{"command", jsonArray(launch.command, std::identity())},
                    {"project", launch.project},
                    {"name", launch.name},
                    {"params", objectOfTexts(launch.params)},
                    {"on_stall", nameOf(launch.onStall)},
                    {"quiet", launch.isQuiet},
                    {"interactive", launch.isInteractive},
                    {"config", launch.flags.config},
                    {"node", launch.flags.node},
                    {"root", launch.flags.root},
                    {"rules", jsonArray(launch.flags.rules, std::identity())},
                    {"settings", objectOfTexts(launch.flags.byKey)}};
}

Launch launchOf(const Json& json) {
  return {textsAt(json, "command"),
          textAt(json, "project"),
          textAt(json, "name"),
          textsOfObject(valueAt(json, "params")),
          enumNamed<OnStall>(textAt(json, "on_stall")).value_or(OnStall::kReport),
          textAt(json, "quiet") == "true",
          textAt(json, "interactive") == "true",
          {textAt(json, "config"),
           textAt(json, "node"),
           textAt(json, "root"),
           textsAt(json, "rules"),
           {},
           textsOfObject(valueAt(json, "settings"))}};
}

}  // namespace inquest
