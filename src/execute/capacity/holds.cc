#include "execute/capacity/holds.h"

#include "bundle/format.h"
#include "execute/capacity/prover.h"
#include "kubernetes/node_changes.h"
#include "kubernetes/object_facts.h"
#include "store/incident_json.h"

namespace inquest {
namespace {

constexpr std::string_view kHoldSchema = "inquest.hold/v1";
constexpr std::string_view kEndedHoldsSchema = "inquest.released/v1";

Query onlyHeld() { return {{"labelSelector", std::string(kHoldLabel)}}; }

ApiResult<void> addRuleHolds(const Cluster& cluster, std::vector<ClusterHold>& holds) {
  const auto rules = taintRulesResource(cluster);
  return (rules ? cluster.api.list({*rules}, onlyHeld()) : ApiList()).map([&](const ApiList& list) {
    for (const Json& rule : list.items) {
      if (auto hold = holdOn(rule)) holds.push_back(std::move(*hold));
    }
  });
}

}  // namespace

std::optional<ClusterHold> holdOn(const Json& object) {
  const Json mark = parseJson(entryAt(object, "metadata.annotations", kHoldAnnotation));
  if (textAt(mark, "schema") != kHoldSchema) return std::nullopt;
  ClusterHold hold{faultOf(valueAt(mark, "fault")),
                   instantAt(mark, "since").value_or(creationOf(object)),
                   textAt(mark, "actor"),
                   textAt(mark, "forced") == "true",
                   textAt(mark, "made_cordon") == "true",
                   textAt(mark, "awaits_taint") == "true"};
  if (textAt(object, "kind") == "DeviceTaintRule") {
    const Json& selector = valueAt(object, "spec.deviceSelector");
    hold.rule = objectName(object);
    hold.selector = {textAt(selector, "driver"), textAt(selector, "pool"), textAt(selector, "device")};
    return hold;
  }
  // A person who removes the taint ends the hold, and leaves the annotation behind.
  const bool isTainted = std::ranges::any_of(itemsAt(object, "spec.taints"),
                                             [](const Json& taint) { return textAt(taint, "key") == kHoldTaint; });
  const bool stands = isTainted || (hold.awaitsTaint && textAt(object, "spec.unschedulable") == "true");
  hold.fault.node = objectName(object);
  return stands ? std::optional(hold) : std::nullopt;
}

JsonObject metadataOfHold(const ClusterHold& hold) {
  const JsonObject mark{
      {"schema", kHoldSchema},           {"since", formatRfc3339(hold.since)}, {"actor", hold.actor},
      {"forced", hold.isForced},         {"made_cordon", hold.madeCordon},     {"awaits_taint", hold.awaitsTaint},
      {"fault", faultAsJson(hold.fault)}};
  return {{"labels", JsonObject{{kHoldLabel, "true"}}}, {"annotations", JsonObject{{kHoldAnnotation, packJson(mark)}}}};
}

std::string ruleNameFor(const Fault& fault) {
  constexpr size_t kDigits = 16;
  return "inquest-" + sha256Of(fault.node + "/" + identityOf(fault.device)).substr(0, kDigits);
}

std::vector<EndedHold> endedHoldsIn(std::string_view text) {
  const Json document = parseJson(text);
  std::vector<EndedHold> ended;
  if (textAt(document, "schema") != kEndedHoldsSchema) return ended;
  for (const Json& item : itemsAt(document, "holds")) {
    ended.push_back({faultOf(item).device, textAt(item, "whole_node") == "true",
                     instantAt(item, "since").value_or(Instant()), instantAt(item, "ended").value_or(Instant())});
  }
  return ended;
}

std::string endedHoldsAsText(std::vector<EndedHold> ended) {
  constexpr size_t kMostKept = 40;
  std::ranges::stable_sort(ended, {}, &EndedHold::time);
  const auto asJson = [](const EndedHold& hold) {
    const Json whole = faultAsJson({.device = hold.device});
    return JsonObject{{"uuid", hold.device.uuid},           {"pci", hold.device.pci},
                      {"dra", valueAt(whole, "dra")},       {"whole_node", hold.wasOfNode},
                      {"since", formatRfc3339(hold.since)}, {"ended", formatRfc3339(hold.time)}};
  };
  return packJson(JsonObject{{"schema", kEndedHoldsSchema},
                             {"holds", jsonArray(std::span(ended).last(std::min(ended.size(), kMostKept)), asJson)}});
}

std::vector<EndedHold> releasesOn(const Json& node) {
  return endedHoldsIn(entryAt(node, "metadata.annotations", kReleasesAnnotation));
}

ApiResult<std::vector<ClusterHold>> listHolds(const Cluster& cluster) {
  std::vector<ClusterHold> holds;
  const auto collect = [&](const Json& node) {
    if (auto hold = holdOn(node)) holds.push_back(std::move(*hold));
    return false;
  };
  return cluster.api.list({nodesResource()}, onlyHeld(), collect)
      .and_then([&](const ApiList&) { return addRuleHolds(cluster, holds); })
      .map([&] { return std::move(holds); });
}

const ClusterHold* NodeView::cordon() const {
  const auto found = std::ranges::find_if(holds, &ClusterHold::isOfNode);
  return found == holds.end() ? nullptr : &*found;
}

const ClusterHold* NodeView::ruleFor(const Device& device) const {
  const auto found = std::ranges::find_if(
      holds, [&](const ClusterHold& hold) { return !hold.isOfNode() && isSameHardware(hold.fault.device, device); });
  return found == holds.end() ? nullptr : &*found;
}

bool NodeView::isMachineOf(const Fault& fault) const {
  if (node.is_null()) return false;
  // A machine that registers again gets a new UID, and keeps its GPUs.
  const auto isItsGpu = [&](const Device& device) { return !device.uuid.empty() && device.uuid == fault.device.uuid; };
  if (std::ranges::any_of(devices, isItsGpu)) return true;
  return fault.nodeUid.empty() ? creationOf(node) <= fault.time.value_or(Instant::max())
                               : fault.nodeUid == objectUid(node);
}

Result<NodeView> viewOfNode(const std::string& node, const Acting& acting) {
  if (acting.cluster == nullptr) return failure("no Kubernetes cluster is in reach");
  const Cluster& cluster = *acting.cluster;
  NodeView view;
  if (const auto listed = addRuleHolds(cluster, view.holds); !listed) return failure(listed.error().message);
  std::erase_if(view.holds, [&](const ClusterHold& hold) { return hold.fault.node != node; });
  auto found = cluster.api.get({nodesResource(), {}, node});
  if (!found) return found.error().isAbsent() ? Result<NodeView>(view) : failure(found.error().message);
  view.node = std::move(*found);
  if (auto hold = holdOn(view.node)) view.holds.push_back(std::move(*hold));
  const auto resource = cluster.discovery.slices();
  auto slices = resource ? cluster.api.list({*resource}, {{"fieldSelector", "spec.nodeName=" + node}}) : ApiList();
  if (!slices) return failure(slices.error().message);
  view.slices = std::move(slices->items);
  if (view.slices.empty()) return view;
  return Prover::make(acting.settings).map([&](const auto& prover) {
    view.devices = prover->devicesIn(view.slices);
    return std::move(view);
  });
}

std::optional<DraName> newSelectorOf(const ClusterHold& hold, std::span<const Device> published) {
  if (hold.isOfNode()) return std::nullopt;
  Device device = hold.fault.device;
  device.dra = hold.selector;
  const auto selector = selectorFor(device, published);
  return selector && !selector->namesSameDevice(hold.selector) ? selector : std::nullopt;
}

}  // namespace inquest
