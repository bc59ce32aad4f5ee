#include "server/dashboard/place_views.h"

#include <fmt/format.h>

#include "base/text.h"
#include "investigate/recording/run_details.h"
#include "investigate/recording/run_document.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "report/history_report.h"
#include "report/json_report.h"
#include "server/recorded_parts.h"
#include "server/replies.h"
#include "store/history.h"

namespace inquest {
namespace {

constexpr size_t kMostEntries = 500;

class PlaceHistory {
 public:
  PlaceHistory(std::string node, std::string device) : node_(std::move(node)), device_(std::move(device)) {}

  void addRun(Site& site, const RunRecord& run, bool looksForDevices) {
    const Json& verdict = valueAt(run.summary, "verdict");
    const std::string blamed = textAt(verdict, textAt(verdict, "device.uuid").empty() ? "device.pci" : "device.uuid");
    if (looksForDevices) addDevicesOf(site, run);
    const bool isOfPlace = device_.empty() ? textAt(verdict, "node") == node_ : blamed == device_;
    if (!isOfPlace || !isOneOf(textAt(verdict, "domain"), {"hardware", "platform"})) return;
    const bool isOwnWord = run.root.is_null() && !std::ranges::all_of(recordingOf(site, run).parts, &Part::isVouched);
    const bool isSure =
        !isOwnWord && textAt(verdict, "domain") == "hardware" && textAt(verdict, "confidence") == "confirmed";
    add(instantAt(verdict, "time").value_or(instantAt(run.summary, "run.end").value_or(run.created)),
        isSure ? Grade::kFault : Grade::kWarning,
        fmt::format("{} ({})", textAt(verdict, "title"),
                    isOwnWord ? "by the run's own word" : textAt(verdict, "confidence")),
        blamed, run.id);
  }

  /// What changed from each state to the next.
  void addStates(std::vector<NodeState> states) {
    std::ranges::sort(states, {}, &NodeState::time);
    std::optional<std::vector<Concern>> last;
    for (const NodeState& state : states) {
      std::map<std::string, std::string> keyByPci;
      for (const DeviceState& gpu : state.devices) {
        keyByPci[gpu.device.pci] = deviceKey(gpu.device);
        addDevice(node_, deviceKey(gpu.device), deviceJson(gpu.device));
      }
      std::vector<Concern> concerns = state.concerns;
      std::erase_if(concerns,
                    [&](const Concern& concern) { return !device_.empty() && keyByPci[concern.place] != device_; });
      for (const Concern& concern : concerns) {
        if (!last || std::ranges::count(*last, concern) == 0)
          add(state.time, concern.grade, concern.summary, keyByPci[concern.place], {});
      }
      if (concerns.empty() && (!last || !last->empty()))
        add(state.time, Grade::kPass, "The agent's checks pass", device_, {});
      last = std::move(concerns);
    }
  }

  void addReadiness(const std::vector<StoredObject>& revisions) {
    std::string last = "True";
    for (const StoredObject& revision : device_.empty() ? revisions : std::vector<StoredObject>()) {
      for (const Json& condition : itemsAt(revision.object, "status.conditions")) {
        const std::string status = textAt(condition, "status");
        if (textAt(condition, "type") == "Ready" && std::exchange(last, status) != status)
          add(revision.seen, status == "True" ? Grade::kPass : Grade::kWarning,
              status == "True" ? "The node is Ready" : "The node is not Ready", {}, {});
      }
    }
  }

  const std::string& node() const { return node_; }

  Json asJson(const std::string& gap) {
    std::ranges::stable_sort(entries_, std::ranges::greater(),
                             [](const Json& entry) { return instantAt(entry, "time"); });
    entries_.resize(std::min(entries_.size(), kMostEntries));
    return JsonObject{{"schema", "inquest.place/v1"},
                      {"node", orNull(node_)},
                      {"devices", jsonArray(devices_, [](const auto& entry) { return entry.second; })},
                      {"history", entries_},
                      {"gap", orNull(gap)}};
  }

 private:
  void addDevicesOf(Site& site, const RunRecord& run) {
    const Recording recording = recordingOf(site, run);
    const Json report = site.filesOf(run.id).readReport();
    const Json details =
        detailsOf(recording.parts.empty() ? Json() : runDocumentOf(recording, recording.lastAttempt(), {}), report, {});
    for (const Json& held : itemsAt(details, "devices"))
      addDevice(textAt(held, "node"), textAt(held, "key"), held.at("device"));
  }

  void addDevice(const std::string& node, const std::string& key, const Json& device) {
    if (key == device_ && node_.empty()) node_ = node;
    if (node == node_ && (device_.empty() || key == device_) && device.is_object() &&
        std::ranges::none_of(devices_, [&](const auto& known) { return known.first.second == key; }))
      devices_.emplace(std::pair(integerAt(device, "index"), key), JsonObject{{"key", key}, {"device", device}});
  }

  void add(Instant time, Grade grade, const std::string& text, const std::string& device, const std::string& run) {
    entries_.emplace_back(JsonObject{{"time", formatRfc3339(time)},
                                     {"status", nameOf(grade)},
                                     {"text", text},
                                     {"device", orNull(device)},
                                     {"run", orNull(run)}});
  }

  std::string node_;
  std::string device_;
  std::map<std::pair<std::optional<int64_t>, std::string>, JsonObject> devices_;
  JsonArray entries_;
};

}  // namespace

HttpReply placeView(Site& site, Access& access, const Caller& caller, const std::string& node,
                    const std::string& device) {
  constexpr size_t kMostRuns = 500;
  constexpr size_t kRunsForDevices = 5;
  PlaceHistory history(node, device);
  size_t visible = 0;
  for (const RunRecord& run : site.store.runs({.node = node, .device = device}, kMostRuns)) {
    const auto isAllowed = access.mayRead(caller, run);
    if (!isAllowed) return refusal(503, isAllowed.error().message);
    if (*isAllowed) history.addRun(site, run, visible++ < kRunsForDevices);
  }
  std::vector<NodeState> states;
  std::vector<StoredObject> revisions;
  if (caller.seesAll && isNodeName(history.node())) {
    states = HistoryFile(NodeStore(site.settings, history.node()), site.settings.agent).read().states;
    for (const StoredObject& stored : site.store.latestObjects("NodeState", "node/" + history.node(), kMostEntries))
      states.push_back(nodeStateOf(stored.object));
    revisions = site.store.latestObjects("Node", "node/" + history.node(), kMostEntries);
  }
  if (visible == 0 && states.empty() && revisions.empty())
    return refusal(404, fmt::format("no run that you may see has used such a {}", device.empty() ? "node" : "device"));
  std::string gap;
  if (states.empty()) gap = "No agent has reported from this node, so only the runs' verdicts are shown.";
  if (!caller.seesAll) gap = "You see what your own runs found. The node's checks are shown to operators.";
  history.addStates(std::move(states));
  history.addReadiness(revisions);
  return jsonReply(history.asJson(gap));
}

}  // namespace inquest
