#include "execute/retry/pod_slots.h"

#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

int64_t replicasAt(const Json& value, std::string_view path) {
  return std::clamp<int64_t>(integerAt(value, path).value_or(1), 0, UINT16_MAX);
}

void addSlot(std::vector<PodSlot>& slots, std::string name, Json& pod, int64_t replicas, const std::string& wanted) {
  if (itemsAt(pod, "spec.containers").empty()) return;
  JsonArray& containers = placeAt(pod, "spec.containers").as_array();
  auto* main = std::ranges::find_if(containers, [&](const Json& container) {
    return wanted.empty() ? containerUsesAccelerator(container) : textAt(container, "name") == wanted;
  });
  if (main == containers.end()) main = wanted.empty() ? containers.begin() : nullptr;
  slots.push_back({std::move(name), &pod, main, replicas});
}

}  // namespace

Json& placeAt(Json& value, std::string_view path) {
  Json* place = &value;
  for (const std::string_view key : split(path, '.')) {
    if (!place->is_object()) place->emplace_object();
    place = &place->as_object()[key];
  }
  return *place;
}

void eraseAt(Json& value, std::string_view path, std::initializer_list<std::string_view> keys) {
  if (!valueAt(value, path).is_object()) return;
  for (const std::string_view key : keys) placeAt(value, path).as_object().erase(key);
}

const Json& PodSlot::resources() const { return valueAt(*container, resourcesKey()); }

std::string PodSlot::gpuResource() const {
  for (const std::string_view table : {"limits", "requests"}) {
    const JsonObject* amounts = container == nullptr ? nullptr : valueAt(resources(), table).if_object();
    for (const auto& amount : amounts == nullptr ? JsonObject() : *amounts) {
      if (isAcceleratorResource(amount.key())) return amount.key();
    }
  }
  return {};
}

bool PodSlot::takesGpusByClaim() const { return container != nullptr && !itemsAt(resources(), "claims").empty(); }

Program PodSlot::program() const {
  Program program{textsAt(*container, "command")};
  std::ranges::copy(textsAt(*container, "args"), std::back_inserter(program.words));
  for (const Json& variable : itemsAt(*container, "env"))
    program.variables[textAt(variable, "name")] =
        valueAt(variable, "valueFrom").is_null() ? textAt(variable, "value") : "(from another object)";
  return program;
}

std::vector<PodSlot> podSlotsOf(Json& workload, const std::string& container) {
  const std::string kind = textAt(workload, "kind");
  const std::string version = textAt(workload, "apiVersion");
  std::vector<PodSlot> slots;
  if (!valueAt(workload, "spec").is_object()) return slots;
  if (kind == "Pod") {
    addSlot(slots, "main", workload, 1, container);
  } else if (version == "batch/v1" && kind == "Job") {
    addSlot(slots, "main", placeAt(workload, "spec.template"), replicasAt(workload, "spec.parallelism"), container);
  } else if (kind == "JobSet" && !itemsAt(workload, "spec.replicatedJobs").empty()) {
    for (Json& job : placeAt(workload, "spec.replicatedJobs").as_array())
      addSlot(slots, textAt(job, "name"), placeAt(job, "template.spec.template"),
              replicasAt(job, "replicas") * replicasAt(job, "template.spec.parallelism"), container);
  } else if (kind == "TrainJob") {
    Json& trainer = placeAt(workload, "spec.trainer");
    if (!trainer.is_object()) trainer.emplace_object();
    slots.push_back({"node", nullptr, &trainer, replicasAt(trainer, "numNodes")});
  } else if (version.starts_with("kubeflow.org/")) {
    for (auto& field : workload.at("spec").as_object()) {
      if (!field.key().ends_with("ReplicaSpecs") || !field.value().is_object()) continue;
      for (auto& role : field.value().as_object())
        addSlot(slots, lowerCased(role.key()), placeAt(role.value(), "template"), replicasAt(role.value(), "replicas"),
                container);
    }
  }
  return slots;
}

std::vector<PodSlot> workerSlotsOf(Json& workload, const std::string& container) {
  std::vector<PodSlot> slots = podSlotsOf(workload, container);
  std::erase_if(slots, [](const PodSlot& slot) { return slot.container == nullptr; });
  const auto isPlain = [](const PodSlot& slot) { return slot.gpuResource().empty() && !slot.takesGpusByClaim(); };
  if (!std::ranges::all_of(slots, isPlain)) std::erase_if(slots, isPlain);
  return slots;
}

std::string_view suspensionPathOf(const Json& workload) {
  if (textAt(workload, "kind") == "Pod") return {};
  return textAt(workload, "apiVersion").starts_with("kubeflow.org/") ? "spec.runPolicy.suspend" : "spec.suspend";
}

std::pair<std::string, std::string> askedGpuTypeOf(const Json& pod) {
  for (const std::string_view label : kGpuTypeLabels) {
    if (const std::string type = entryAt(pod, "spec.nodeSelector", label); !type.empty())
      return {std::string(label), type};
    for (const Json& term : itemsAt(pod, kNodeTermsPath)) {
      for (const Json& test : itemsAt(term, "matchExpressions")) {
        if (textAt(test, "key") == label && textAt(test, "operator") == "In" && !itemsAt(test, "values").empty())
          return {std::string(label), textsAt(test, "values").front()};
      }
    }
  }
  return {};
}

}  // namespace inquest
