#pragma once

#include <string>

#include "base/json.h"
#include "base/result.h"

namespace inquest {

/// The pods of this node that hold accelerators, from the kubelet's PodResources API. Each has `namespace`, `pod`, a
/// device plugin's `device_ids`, and `dra_devices` with `driver`, `pool` and `device`.
Result<JsonArray> listPodResources(const std::string& socket);
/// The same from the kubelet's answer. Nothing if it is broken.
std::optional<JsonArray> parsePodResources(const std::string& answer);

}  // namespace inquest
