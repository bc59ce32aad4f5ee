#include "execute/retry/workload_copy.h"

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/format.h"
#include "execute/retry/adapt_workload.h"
#include "execute/retry/pod_slots.h"
#include "kubernetes/object_facts.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

/// What controllers, Kueue and network plugins write, and would write anew.
bool isControllersMark(std::string_view key) {
  if (key.starts_with("kueue.x-k8s.io/"))
    return !containsAny(key,
                        {"queue-name", "priority-class", "podset-", "max-exec-time", "job-min-", "job-completions-"});
  return isOneOf(key, {"controller-uid", "job-name", "k8s.v1.cni.cncf.io/network-status",
                       "k8s.v1.cni.cncf.io/networks-status", kAwaitsStart}) ||
         startsWithAny(key, {"batch.kubernetes.io/", "cni.projectcalico.org/"});
}

JsonObject ownMetadataOf(const Json& object) {
  JsonObject metadata;
  for (const std::string_view table : {"labels", "annotations"}) {
    const JsonObject* entries = valueAt(valueAt(object, "metadata"), table).if_object();
    for (const auto& entry : entries == nullptr ? JsonObject() : *entries) {
      if (isControllersMark(entry.key())) continue;
      if (!metadata.contains(table)) metadata[table].emplace_object();
      metadata[table].as_object().insert(entry);
    }
  }
  return metadata;
}

void dropKueuesGates(Json& pod) {
  JsonArray gates;
  std::ranges::copy_if(itemsAt(pod, "spec.schedulingGates"), std::back_inserter(gates), [](const Json& gate) {
    return !startsWithAny(textAt(gate, "name"), {"kueue.x-k8s.io/", kAwaitsStart});
  });
  eraseAt(pod, "spec", {"schedulingGates"});
  if (!gates.empty()) placeAt(pod, "spec.schedulingGates") = std::move(gates);
}

/// Kueue's Workload has the templates as they were before it added its flavor's selectors and tolerations.
void dropInjectedPlacement(const PodSlot& slot, const Json& admission, std::vector<Change>& changes) {
  const auto sets = itemsAt(admission, "spec.podSets");
  const auto set = sets.size() == 1
                       ? sets.begin()
                       : std::ranges::find(sets, slot.name, [](const Json& one) { return textAt(one, "name"); });
  if (set == sets.end()) return;
  for (const std::string_view field : {"nodeSelector", "tolerations"}) {
    const Json before = valueAt(valueAt(*set, "template.spec"), field);
    const Json now = valueAt(valueAt(*slot.pod, "spec"), field);
    if (before == now) continue;
    changes.push_back({fmt::format("{}, without Kueue's", field), now.is_null() ? "" : packJson(now),
                       before.is_null() ? "" : packJson(before)});
    eraseAt(*slot.pod, "spec", {field});
    if (!before.is_null()) slot.pod->at("spec").as_object()[field] = before;
  }
}

/// The names by which its pods find one another, which start with the workload's.
std::vector<std::pair<std::string, std::string>> renamedPeers(Json& copy, const std::string& from,
                                                              const std::string& to) {
  std::vector<std::pair<std::string, std::string>> names;
  if (textAt(copy, "spec.completionMode") == "Indexed" && !textAt(copy, "spec.template.spec.subdomain").empty())
    names.emplace_back(from + "-0.", to + "-0.");
  const bool isSet = textAt(copy, "kind") == "JobSet";
  const bool hasOwnDomain = isSet && isOneOf(textAt(copy, "spec.network.subdomain"), {"", from});
  if (hasOwnDomain) eraseAt(copy, "spec.network", {"subdomain"});
  for (const PodSlot& slot : isSet || textAt(copy, "apiVersion").starts_with("kubeflow.org/")
                                 ? podSlotsOf(copy, {})
                                 : std::vector<PodSlot>()) {
    const std::string first = fmt::format("-{}-0{}", slot.name, isSet ? "-0." : "");
    names.emplace_back(from + first + (hasOwnDomain ? from : ""), to + first + (hasOwnDomain ? to : ""));
  }
  return names;
}

void renamePeers(Json& copy, const std::string& from, const std::string& to, std::vector<Change>& changes) {
  for (const auto& [before, after] : renamedPeers(copy, from, to)) {
    bool isUsed = false;
    for (const PodSlot& slot : podSlotsOf(copy, {})) {
      Json& containers = placeAt(*slot.pod, "spec.containers");
      std::string text = packJson(containers);
      for (size_t at = text.find(before); at != std::string::npos; at = text.find(before, at + 1)) {
        // Part of a longer name, or of a path.
        if (isAlnum(text[at - 1]) || text[at - 1] == '-' || (text[at - 1] == '/' && text[at - 2] != '/')) continue;
        text.replace(at, before.size(), after);
        isUsed = true;
      }
      containers = parseJson(text);
    }
    if (isUsed) changes.push_back({"the first pod's address", before, after});
  }
}

void holdBack(Json& copy, bool isRung) {
  const std::string_view path = suspensionPathOf(copy);
  if (!path.empty()) placeAt(copy, path) = true;
  if (isManagedByKueue(copy) && !isRung) return;
  placeAt(copy, "metadata.annotations").as_object()[kAwaitsStart] = "true";
  if (!path.empty()) return;
  Json& gates = placeAt(copy, "spec.schedulingGates");
  (gates.is_array() ? gates.as_array() : gates.emplace_array()).emplace_back(JsonObject{{"name", kAwaitsStart}});
}

}  // namespace

bool isManagedByKueue(const Json& workload) {
  return !objectLabel(workload, "kueue.x-k8s.io/queue-name").empty() ||
         !entryAt(workload, "metadata.annotations", "kueue.x-k8s.io/queue-name").empty();
}

std::string targetOfWorkload(const Json& workload) {
  return lowerCased(textAt(workload, "kind")) + "/" + objectName(workload);
}

Lineage lineageOfWorkload(const Json& workload) {
  return lineageOf(parseJson(entryAt(workload, "metadata.annotations", kLineageAnnotation)));
}

std::string nameOfCopy(const Json& original) {
  // Controllers add to a name, within 63 characters, so a long one must not grow.
  constexpr size_t kSafeLength = 32;
  const std::string ending = "-r" + sha256Of(objectUid(original)).substr(0, 6);
  std::string name = objectName(original);
  if (!entryAt(original, "metadata.annotations", kOriginalAnnotation).empty() && name.size() > ending.size() &&
      name.rfind("-r") == name.size() - ending.size())
    name.resize(name.size() - ending.size());
  name.resize(std::min(name.size(), std::max(objectName(original).size(), kSafeLength) - ending.size()));
  while (name.ends_with('.') || name.ends_with('-')) name.pop_back();
  return name + ending;
}

Result<WorkloadCopy> copyWorkload(const Json& original, const Json& admission, const Adaptation& adaptation,
                                  const Lineage& lineage, const std::string& container) {
  const std::string name = nameOfCopy(original);
  Json copy = JsonObject{{"apiVersion", valueAt(original, "apiVersion")},
                         {"kind", valueAt(original, "kind")},
                         {"metadata", ownMetadataOf(original)},
                         {"spec", valueAt(original, "spec")}};
  std::vector<Change> changes = {{"name", objectName(original), name}};
  if (textAt(copy, "kind") == "Pod")
    eraseAt(copy, "spec", {"nodeName", "priority", "preemptionPolicy", "overhead", "ephemeralContainers"});
  if (textAt(copy, "kind") == "Job") eraseAt(copy, "spec", {"selector", "manualSelector"});
  for (const PodSlot& slot : podSlotsOf(copy, container)) {
    if (slot.pod == nullptr) continue;
    if (slot.pod != &copy && valueAt(*slot.pod, "metadata").is_object())
      slot.pod->at("metadata") = ownMetadataOf(*slot.pod);
    dropKueuesGates(*slot.pod);
    dropInjectedPlacement(slot, admission, changes);
  }
  if (textAt(copy, "kind") != "TrainJob") renamePeers(copy, objectName(original), name, changes);
  if (const auto adapted = adaptWorkload(copy, adaptation, container, changes); !adapted)
    return tl::unexpected(adapted.error());
  JsonObject& metadata = copy.at("metadata").as_object();
  metadata["name"] = name;
  metadata["namespace"] = objectSpace(original);
  metadata.emplace("labels", JsonObject()).first->value().as_object().emplace(kOriginLabel, objectUid(original));
  JsonObject& annotations = metadata.emplace("annotations", JsonObject()).first->value().as_object();
  annotations[kOriginalAnnotation] = objectUid(original);
  annotations[kLineageAnnotation] = packJson(lineageAsJson(lineage));
  holdBack(copy, adaptation.rung > 0);
  return WorkloadCopy{std::move(copy), std::move(changes)};
}

}  // namespace inquest
