#include "execute/retry/adapt_workload.h"

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "execute/retry/pod_slots.h"
#include "kubernetes/object_facts.h"
#include "remedy/program.h"

namespace inquest {
namespace {

template <typename Test>
void removeItems(Json& value, std::string_view path, Test isRemoved) {
  if (!valueAt(value, path).is_array()) return;
  JsonArray& items = placeAt(value, path).as_array();
  items.erase(std::remove_if(items.begin(), items.end(), isRemoved), items.end());
}

JsonArray& listAt(Json& value, std::string_view path) {
  Json& place = placeAt(value, path);
  return place.is_array() ? place.as_array() : place.emplace_array();
}

void writeProgram(const PodSlot& slot, const Program& before, const Program& after) {
  Json& container = *slot.container;
  const auto words = std::span(after.words);
  const size_t inCommand = itemsAt(container, "command").size();
  if (inCommand > 0) placeAt(container, "command") = jsonArray(words.first(inCommand), std::identity());
  if (words.size() > inCommand) placeAt(container, "args") = jsonArray(words.subspan(inCommand), std::identity());
  for (const auto& [name, value] : after.variables) {
    if (before.variables.contains(name) && before.variables.at(name) == value) continue;
    JsonArray& variables = listAt(container, "env");
    const Json entry = JsonObject{{"name", name}, {"value", value}};
    // In its place, since a later variable may refer to it.
    std::ranges::replace_if(variables, [&, &key = name](const Json& old) { return textAt(old, "name") == key; }, entry);
    if (!before.variables.contains(name)) variables.push_back(entry);
  }
}

/// Where the value is given already, which for an MPI job is the launcher; else in the workers.
Result<void> adaptSetting(Json& workload, const KnobSetting& setting, const std::string& container,
                          std::vector<Change>& changes) {
  std::vector<PodSlot> slots = podSlotsOf(workload, container);
  std::erase_if(
      slots, [&](const PodSlot& slot) { return slot.container == nullptr || !isGiven(slot.program(), setting.knob); });
  for (const PodSlot& slot : slots.empty() ? workerSlotsOf(workload, container) : slots) {
    const Program before = slot.program();
    Program after = before;
    const auto made = applySettings(after, {&setting, 1});
    if (!made) return tl::unexpected(made.error());
    writeProgram(slot, before, after);
    changes.insert(changes.end(), made->begin(), made->end());
  }
  return {};
}

void setAmount(const PodSlot& slot, std::string_view table, const std::string& resource, const std::string& amount,
               std::vector<Change>& changes) {
  const std::string before = entryAt(slot.resources(), table, resource);
  if (before.empty()) return;
  placeAt(placeAt(*slot.container, slot.resourcesKey()), table).as_object()[resource] = amount;
  changes.push_back({fmt::format("{} {}", resource, table), before, amount});
}

/// A raise is of the limit that was hit, and a cut of the request that does not fit.
void adaptMemory(const PodSlot& slot, const Adaptation& adaptation, std::vector<Change>& changes) {
  const int64_t bytes = adaptation.memory.value_or(0);
  const auto request = parseBytes(entryAt(slot.resources(), "requests", "memory"));
  const auto limit = parseBytes(entryAt(slot.resources(), "limits", "memory"));
  const bool isCut = adaptation.rung > 0;
  if (isCut ? (request ? request : limit) <= bytes : (limit ? limit : request) >= bytes) return;
  const double share =
      request && limit > 0 && !isCut ? static_cast<double>(*request) / static_cast<double>(limit.value_or(1)) : 1;
  setAmount(slot, "requests", "memory", formatBytes(static_cast<int64_t>(static_cast<double>(bytes) * share)), changes);
  if (!isCut || !request || request == limit) setAmount(slot, "limits", "memory", formatBytes(bytes), changes);
}

Result<void> avoidNode(Json& pod, const std::string& node, std::vector<Change>& changes) {
  if (textAt(pod, "spec.nodeName") == node || entryAt(pod, "spec.nodeSelector", "kubernetes.io/hostname") == node)
    return failure(fmt::format(
        "it is pinned to {}, which it must avoid; have the device excluded, or submit it for another node", node));
  const Json test = JsonObject{{"key", "metadata.name"}, {"operator", "NotIn"}, {"values", JsonArray{Json(node)}}};
  JsonArray& terms = listAt(pod, kNodeTermsPath);
  if (terms.empty()) terms.emplace_back(JsonObject());
  // The terms are alternatives, so each needs it.
  for (Json& term : terms) {
    JsonArray& tests = listAt(term, "matchFields");
    if (std::ranges::count(tests, test) == 0) tests.push_back(test);
  }
  changes.push_back({"node affinity", {}, "metadata.name NotIn " + node});
  return {};
}

void adaptGpuType(Json& pod, const Adaptation& adaptation, std::vector<Change>& changes) {
  const auto [label, type] = askedGpuTypeOf(pod);
  for (const std::string_view key : kGpuTypeLabels) eraseAt(pod, "spec.nodeSelector", {key});
  for (size_t index = 0; index < itemsAt(pod, kNodeTermsPath).size(); ++index) {
    Json& term = listAt(pod, kNodeTermsPath)[index];
    const auto isOfType = [](const Json& test) { return std::ranges::count(kGpuTypeLabels, textAt(test, "key")) > 0; };
    // A term that was left empty would match no node.
    if (std::ranges::any_of(itemsAt(term, "matchExpressions"), isOfType))
      std::ranges::replace_if(listAt(term, "matchExpressions"), isOfType,
                              Json(JsonObject{{"key", adaptation.gpuLabel}, {"operator", "Exists"}}));
  }
  Json& selector = placeAt(pod, "spec.nodeSelector");
  (selector.is_object() ? selector.as_object() : selector.emplace_object())[adaptation.gpuLabel] = adaptation.gpuType;
  changes.push_back(
      {"GPU type", fmt::format("{}={}", label, type), fmt::format("{}={}", adaptation.gpuLabel, adaptation.gpuType)});
}

void dropVolume(Json& pod, const std::string& volume, std::vector<Change>& changes) {
  const auto isIt = [&](const Json& item) { return textAt(item, "name") == volume; };
  if (std::ranges::any_of(itemsAt(pod, "spec.volumes"), isIt)) changes.push_back({"volume", volume, {}});
  removeItems(pod, "spec.volumes", isIt);
  for (const std::string_view list : {"spec.containers", "spec.initContainers"}) {
    for (size_t index = 0; index < itemsAt(pod, list).size(); ++index)
      removeItems(listAt(pod, list)[index], "volumeMounts", isIt);
  }
}

Result<void> adaptPlacement(Json& workload, const Adaptation& adaptation, const std::string& container,
                            std::vector<Change>& changes) {
  for (const PodSlot& slot : workerSlotsOf(workload, container)) {
    if (adaptation.avoidedNodes.empty() && adaptation.gpuType.empty()) break;
    if (slot.pod == nullptr)
      return failure(
          "a TrainJob's placement is its runtime's, so it cannot avoid a node by itself; have the device excluded");
    for (const std::string& node : adaptation.avoidedNodes) {
      if (auto avoided = avoidNode(*slot.pod, node, changes); !avoided) return avoided;
    }
    if (!adaptation.gpuType.empty()) adaptGpuType(*slot.pod, adaptation, changes);
  }
  for (const PodSlot& slot : podSlotsOf(workload, container)) {
    if (slot.pod != nullptr && !adaptation.droppedVolume.empty())
      dropVolume(*slot.pod, adaptation.droppedVolume, changes);
  }
  return {};
}

}  // namespace

Result<void> adaptWorkload(Json& workload, const Adaptation& adaptation, const std::string& container,
                           std::vector<Change>& changes) {
  std::vector<Change> made;
  for (const KnobSetting& setting : adaptation.settings) {
    if (auto adapted = adaptSetting(workload, setting, container, made); !adapted) return adapted;
  }
  for (const PodSlot& slot : workerSlotsOf(workload, container)) {
    if (adaptation.memory) adaptMemory(slot, adaptation, made);
    for (const std::string_view table : {"requests", "limits"}) {
      if (adaptation.gpus) setAmount(slot, table, slot.gpuResource(), std::to_string(*adaptation.gpus), made);
    }
  }
  if (auto placed = adaptPlacement(workload, adaptation, container, made); !placed) return placed;
  for (Change& change : made) {
    const auto isSame = [&](const Change& other) {
      return other.what == change.what && other.from == change.from && other.to == change.to;
    };
    if (std::ranges::none_of(changes, isSame)) changes.push_back(std::move(change));
  }
  return {};
}

}  // namespace inquest
