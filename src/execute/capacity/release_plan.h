#pragma once

#include "execute/capacity/holds.h"

namespace inquest {

struct ReleaseOptions {
  /// Only the hold that was made for this one, by its UUID, address or DRA name.
  std::string device;
  /// "pod", "ssm" or "ssh", in place of the agent's word.
  std::string probe;
  std::string forcedBecause;
};

/// Lifts those of inquest's holds on a Kubernetes node whose check passes. Nothing is previewed or applied.
Result<Plan> planRelease(const std::string& node, const ReleaseOptions& options, const Acting& acting);

/// Since when the agent has found no fault, if it has said so since the hold was made.
std::optional<Instant> passingSince(const Json& node, const ClusterHold& hold);

/// By any of its names.
bool isDeviceNamed(const Device& device, std::string_view name);

}  // namespace inquest
