#include "execute/polyaxon/run_override.h"

#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "readers/document.h"

namespace inquest {
namespace {

/// The object at that path, which is made if it is not there.
JsonObject& objectMadeAt(JsonObject& root, std::string_view path) {
  JsonObject* current = &root;
  for (const std::string_view key : split(path, '.')) {
    if (key.empty()) continue;
    Json& member = (*current)[key];
    current = member.is_object() ? &member.get_object() : &member.emplace_object();
  }
  return *current;
}

JsonArray& arrayMadeAt(JsonObject& object, std::string_view key) {
  Json& member = object[key];
  return member.is_array() ? member.get_array() : member.emplace_array();
}

void addOnce(JsonArray& list, const Json& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

/// Terms are alternatives, so each must shut the nodes out. The list replaces the owner's, so it starts from that.
Json affinityAvoiding(const Json& affinity, const std::vector<std::string>& nodes) {
  JsonObject changed = affinity.is_object() ? affinity.get_object() : JsonObject();
  JsonArray& terms = arrayMadeAt(objectMadeAt(changed, "nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"),
                                 "nodeSelectorTerms");
  if (terms.empty()) terms.emplace_back(JsonObject());
  for (Json& term : terms) {
    // By the node's name, which its hostname label need not equal. A field takes only one value.
    for (const std::string& node : term.is_object() ? nodes : std::vector<std::string>())
      addOnce(arrayMadeAt(term.get_object(), "matchFields"),
              JsonObject{{"key", "metadata.name"}, {"operator", "NotIn"}, {"values", JsonArray{Json(node)}}});
  }
  return changed;
}

Result<void> patchPlacement(const PolyaxonReplica& replica, const Adaptation& adaptation, JsonObject& patch) {
  const Json& environment = valueAt(replica.spec, "environment");
  for (const std::string& node : adaptation.avoidedNodes) {
    if (textAt(environment, "nodeName") == node ||
        entryAt(environment, "nodeSelector", "kubernetes.io/hostname") == node)
      return failure(
          fmt::format("its Polyaxonfile pins it to {}, which it must avoid; change that, and run it anew", node));
  }
  if (!adaptation.avoidedNodes.empty())
    objectMadeAt(patch, "environment")["affinity"] =
        affinityAvoiding(valueAt(environment, "affinity"), adaptation.avoidedNodes);
  if (!adaptation.gpuType.empty() && replica.isMain)
    objectMadeAt(patch, "environment.nodeSelector")[adaptation.gpuLabel] = adaptation.gpuType;
  return {};
}

void patchAmount(const PolyaxonReplica& replica, const std::string& resource, const std::string& amount,
                 JsonObject& patch) {
  const bool isLimited = !entryAt(replica.spec, "container.resources.limits", resource).empty();
  if (isLimited) objectMadeAt(patch, "container.resources.limits")[resource] = amount;
  if (!isLimited || !entryAt(replica.spec, "container.resources.requests", resource).empty())
    objectMadeAt(patch, "container.resources.requests")[resource] = amount;
}

void patchContainer(const PolyaxonReplica& replica, const Adaptation& adaptation, const Fields& variables,
                    JsonObject& patch) {
  if (adaptation.memory && replica.isMain) patchAmount(replica, "memory", formatBytes(*adaptation.memory), patch);
  if (const std::string gpu = gpuResourceOf(replica); adaptation.gpus && !gpu.empty())
    patchAmount(replica, gpu, std::to_string(*adaptation.gpus), patch);
  // Polyaxon appends them to the owner's, and Kubernetes takes the last of a name.
  for (const auto& variable : variables) {
    JsonArray& list = arrayMadeAt(objectMadeAt(patch, "container"), "env");
    const auto replaced =
        std::ranges::remove_if(list, [&](const Json& entry) { return textAt(entry, "name") == variable.first; });
    list.erase(replaced.begin(), replaced.end());
    list.emplace_back(JsonObject{{"name", variable.first}, {"value", variable.second}});
  }
}

std::vector<Change> changesOfPlace(const PolyaxonReplica& main, const Adaptation& adaptation) {
  std::vector<Change> changes;
  if (!adaptation.avoidedNodes.empty())
    changes.push_back({"avoided nodes", "", fmt::to_string(fmt::join(adaptation.avoidedNodes, ", "))});
  if (const auto before = memoryOfReplica(main); adaptation.memory)
    changes.push_back({"memory", before ? formatBytes(*before) : "", formatBytes(*adaptation.memory)});
  if (adaptation.gpus)
    changes.push_back({"GPUs", std::to_string(gpusOfReplica(main)), std::to_string(*adaptation.gpus)});
  if (!adaptation.gpuType.empty())
    changes.push_back(
        {adaptation.gpuLabel, entryAt(main.spec, "environment.nodeSelector", adaptation.gpuLabel), adaptation.gpuType});
  return changes;
}

std::string amountOfReplica(const PolyaxonReplica& replica, const std::string& resource) {
  const std::string limit = entryAt(replica.spec, "container.resources.limits", resource);
  return limit.empty() ? entryAt(replica.spec, "container.resources.requests", resource) : limit;
}

Result<void> adaptReplicas(const PolyaxonRun& run, const Adaptation& adaptation, RunOverride& made) {
  const auto replicas = replicasOf(run.compiled());
  if (replicas.empty())
    return failure(fmt::format("inquest cannot change an operation of the kind '{}'; give it a --preset",
                               textAt(run.compiled(), "run.kind")));
  const auto edits =
      OperationProgram(run, replicas.front(), valueAt(Json(made.content), "params")).editsFor(adaptation.settings);
  if (!edits) return tl::unexpected(edits.error());
  for (const auto& [name, param] : edits->params) objectMadeAt(made.content, "params")[name] = param;
  for (const PolyaxonReplica& replica : replicas) {
    const std::string path = replica.role.empty() ? "runPatch" : "runPatch." + replica.role;
    const Json earlier = valueAt(Json(made.content), path);
    JsonObject patch = earlier.is_object() ? earlier.get_object() : JsonObject();
    if (auto placed = patchPlacement(replica, adaptation, patch); !placed) return placed;
    patchContainer(replica, adaptation, edits->variables, patch);
    if (!patch.empty()) objectMadeAt(made.content, path) = std::move(patch);
  }
  made.changes = changesOfPlace(replicas.front(), adaptation);
  made.changes.insert(made.changes.end(), edits->changes.begin(), edits->changes.end());
  return {};
}

}  // namespace

std::optional<int64_t> memoryOfReplica(const PolyaxonReplica& replica) {
  return parseBytes(amountOfReplica(replica, "memory"));
}

int64_t gpusOfReplica(const PolyaxonReplica& replica) {
  return parseInteger(amountOfReplica(replica, gpuResourceOf(replica))).value_or(0);
}

Result<RunOverride> overrideFor(const PolyaxonRun& run, const Json& earlier, const Adaptation& adaptation,
                                std::span<const std::string> presets) {
  if (!adaptation.droppedVolume.empty() || !adaptation.resizedClaim.empty())
    return failure("an override cannot remove or resize a volume; change the connection or the claim in Polyaxon");
  RunOverride made{earlier.is_object() ? earlier.get_object() : JsonObject()};
  if (!adaptation.settings.empty() || !adaptation.avoidedNodes.empty() || adaptation.memory || adaptation.gpus ||
      !adaptation.gpuType.empty()) {
    if (const auto adapted = adaptReplicas(run, adaptation, made); !adapted) return tl::unexpected(adapted.error());
  }
  for (const std::string& preset : presets) {
    if (!std::ranges::all_of(split(preset, '/'), isPolyaxonSlug) || preset.empty())
      return failure(fmt::format("--preset: '{}' is not the name of a preset", printable(preset)));
    addOnce(arrayMadeAt(made.content, "presets"), Json(preset));
    made.changes.push_back({"preset", "", preset});
  }
  // Else the strategy of the owner's own patch would apply to this one.
  if (!made.content.empty()) made.content["patchStrategy"] = "post_merge";
  return made;
}

}  // namespace inquest
