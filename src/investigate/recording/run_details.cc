#include "investigate/recording/run_details.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "readers/recorded/progress_series.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "readers/source_name.h"
#include "report/json_report.h"

namespace inquest {
namespace {

Device deviceInReport(const Json& device) { return usedDeviceOf(device).device; }

JsonArray devicesOfRun(const Json& document, const Json& report) {
  std::map<std::pair<std::string, std::string>, size_t> places;
  JsonArray devices;
  const auto add = [&](const std::string& node, const Json& device, const std::string& key, const Json& ranks,
                       bool isHeld) {
    if (places.emplace(std::pair(node, key), devices.size()).second)
      devices.emplace_back(
          JsonObject{{"node", node}, {"key", key}, {"device", device}, {"ranks", ranks}, {"held", isHeld}});
  };
  for (const Json& entry : itemsAt(document, "devices")) {
    const UsedDevice used = usedDeviceOf(entry);
    Device shown = used.device;
    if (!shown.known()) shown.uuid = deviceKey(shown);
    add(used.node, deviceJson(shown), deviceKey(used.device), jsonArray(used.ranks, std::identity()), used.isHeld);
  }
  for (const Json& place : itemsAt(report, "allocation")) {
    for (const Json& device : itemsAt(place, "devices")) {
      const Device known = deviceInReport(device);
      add(textAt(place, "node"), device, known.known() ? deviceKey(known) : textAt(device, "dra.device"), JsonArray(),
          true);
    }
  }
  return devices;
}

JsonArray marksOfRun(const Json& document, const Json& report) {
  JsonArray marks = jsonArray(itemsAt(document, "marks"), std::identity());
  const auto addState = [&](const Json& time, const std::string& text) {
    if (time.is_string())
      marks.emplace_back(JsonObject{{"kind", "state"}, {"time", time}, {"end", nullptr}, {"text", text}});
  };
  if (document.is_null()) addState(valueAt(report, "run.start"), "Started");
  if (itemsAt(document, "parts").empty()) addState(valueAt(report, "run.end"), "Ended: " + textAt(report, "run.state"));
  std::ranges::stable_sort(marks, {}, [](const Json& mark) { return instantAt(mark, "time"); });
  return marks;
}

}  // namespace

JsonObject detailsOf(const Json& document, const Json& report, std::span<const RunLog> logs) {
  JsonObject facts{{"command", JsonArray()},     {"image", nullptr},          {"revision", nullptr},
                   {"directory", nullptr},       {"driver_version", nullptr}, {"params", JsonObject()},
                   {"environment", JsonObject()}};
  for (auto& fact : facts) {
    const Json& known = valueAt(valueAt(document, "facts"), fact.key());
    if (fact.value().is_null() ? known.is_string() : known.kind() == fact.value().kind()) fact.value() = known;
  }
  JsonArray devices = devicesOfRun(document, report);
  if (facts["image"].is_null()) facts["image"] = valueAt(report, "run.image");
  if (facts["revision"].is_null()) facts["revision"] = valueAt(report, "run.model_revision");
  if (facts["driver_version"].is_null() && !devices.empty())
    facts["driver_version"] = valueAt(devices.front(), "device.driver_version");
  const auto record = std::ranges::find_if(
      logs, [](const RunLog& log) { return log.text && baseName(log.source) == "scontrol-job.txt"; });
  JsonObject details{{"schema", "inquest.run_details/v1"},
                     {"run", rowOf(document, report)},
                     {"facts", facts},
                     {"spec", record == logs.end() ? Json() : Json(*record->text)}};
  details["devices"] = std::move(devices);
  details["marks"] = marksOfRun(document, report);
  details["logs"] = jsonArray(logs, logSourceAsJson);
  return details;
}

JsonObject rowOf(const Json& document, const Json& report) {
  const auto either = [](const std::string& first, const std::string& second) {
    return first.empty() ? second : first;
  };
  const std::string name = either(textAt(report, "run.id"), "run");
  std::set<std::string> nodes;
  for (const Json& place : itemsAt(report, "allocation")) nodes.insert(textAt(place, "node"));
  nodes.erase("");
  const std::string scheduler = textAt(report, "run.scheduler");
  return {{"id", either(textAt(report, "run.uid"), name)},
          {"scheduler", isOneOf(scheduler, {"slurm", "kubernetes"}) ? scheduler : "none"},
          {"cluster", valueAt(report, "run.cluster")},
          {"namespace", valueAt(report, "run.namespace")},
          {"kind", scheduler.empty() ? "command" : "job"},
          {"name", name},
          {"label", either(labelOfRun(document), name)},
          {"project", valueAt(document, "project")},
          {"recipe", valueAt(document, "recipe")},
          {"user", valueAt(report, "run.user")},
          {"state", valueAt(report, "run.state")},
          {"created", valueAt(report, "run.start")},
          {"start", valueAt(report, "run.start")},
          {"end", valueAt(report, "run.end")},
          {"verdict", valueAt(report, "verdict")},
          {"last_step", valueAt(report, "run.last_step")},
          {"slowdowns", itemsAt(report, "slowdowns").size()},
          {"node_count", nodes.size()},
          {"device_count", std::ranges::count_if(devicesOfRun(document, report),
                                                 [](const Json& device) { return device.at("held") == true; })}};
}

Json documentIn(const Bundle& bundle, std::string_view source) {
  const auto file = std::ranges::find(bundle.artifacts, source, &BundledFile::source);
  return file == bundle.artifacts.end() ? Json() : parseJson(file->text);
}

std::string_view timedLogIn(const Bundle& bundle, const Json& report) {
  const std::string step = textAt(report, "run.last_step");
  for (const BundledFile& file : bundle.artifacts) {
    if (step.empty() || logNamed(file.source).writer != Writer::kContainer) continue;
    if (showsSteps(file.text)) return file.text;
  }
  return {};
}

Report placeInReport(const Json& report) {
  Report place;
  place.run = {.scheduler = enumNamed<Scheduler>(textAt(report, "run.scheduler")),
               .id = textAt(report, "run.id"),
               .space = textAt(report, "run.namespace"),
               .start = instantAt(report, "run.start"),
               .end = instantAt(report, "run.end"),
               .state = enumNamed<RunState>(textAt(report, "run.state")).value_or(RunState::kUnknown)};
  for (const Json& entry : itemsAt(report, "allocation")) {
    Allocation& allocation = place.allocation.emplace_back(Allocation{textAt(entry, "node"), textAt(entry, "pod")});
    for (const Json& rank : itemsAt(entry, "ranks"))
      allocation.ranks.push_back(static_cast<int>(integerAt(rank, "").value_or(0)));
    for (const Json& device : itemsAt(entry, "devices")) allocation.devices.push_back(deviceInReport(device));
  }
  return place;
}

}  // namespace inquest
