#pragma once

#include "execute/plan_runner.h"
#include "remedy/cluster_holds.h"

// Holds live in the cluster, so that every inquest sees the same ones. docs/fix.md gives their form.

namespace inquest {

constexpr std::string_view kHoldLabel = "inquest/held";
constexpr std::string_view kHoldAnnotation = "inquest/hold";
constexpr std::string_view kReleasesAnnotation = "inquest/released";
constexpr std::string_view kSilencesAnnotation = "inquest/silences";

/// Of a node or a DeviceTaintRule. Nothing unless inquest's marks are on it.
std::optional<ClusterHold> holdOn(const Json& object);
/// The label and the annotation that mark it.
JsonObject metadataOfHold(const ClusterHold& hold);
/// The same for the same device.
std::string ruleNameFor(const Fault& fault);

std::vector<EndedHold> endedHoldsIn(std::string_view text);
/// Keeps the latest few.
std::string endedHoldsAsText(std::vector<EndedHold> ended);
std::vector<EndedHold> releasesOn(const Json& node);

ApiResult<std::vector<ClusterHold>> listHolds(const Cluster& cluster);

/// One node, as it is now.
struct NodeView {
  /// Null if it has left the cluster.
  Json node;
  std::vector<Json> slices;
  std::vector<Device> devices;
  std::vector<ClusterHold> holds;

  const ClusterHold* cordon() const;
  const ClusterHold* ruleFor(const Device& device) const;
  /// Whether it is still the machine that had the fault.
  bool isMachineOf(const Fault& fault) const;
};

Result<NodeView> viewOfNode(const std::string& node, const Acting& acting);

/// Where a rule should point now, if that is not where it does.
std::optional<DraName> newSelectorOf(const ClusterHold& hold, std::span<const Device> published);

}  // namespace inquest
