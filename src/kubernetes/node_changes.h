#pragma once

#include <functional>

#include "kubernetes/discovery.h"

// The calls that take capacity away. Each is validated strictly, since the server would otherwise drop a field that it
// does not know, and a rule's selector without its fields matches every device.

namespace inquest {

enum class Trial : uint8_t { kDry, kReal };

std::optional<ApiResource> taintRulesResource(const Cluster& cluster);

/// Both give the object as the server has it, or would have it.
ApiResult<Json> createStrictly(const ApiClient& api, const ApiPlace& place, const Json& object, Trial trial);
ApiResult<Json> mergeStrictly(const ApiClient& api, const ApiPlace& place, const Json& patch, Trial trial);

/// Merges what `patchFor` makes of the node, with its managed fields, and starts again if another changed it meanwhile.
/// It fails for a later machine of the same name.
ApiResult<void> changeNode(const ApiClient& api, const Json& node,
                           const std::function<JsonObject(const Json&)>& patchFor, Trial trial);
/// Whether the cordon's last writer was another program, by the managed fields.
bool isCordonedByAnother(const Json& node);

/// Neither touches a later object of the same name. A disruption budget refuses an eviction with the status 429.
ApiResult<void> deleteExactly(const ApiClient& api, const ApiPlace& place, const std::string& uid, Trial trial);
ApiResult<void> evictPod(const ApiClient& api, const Json& pod, Trial trial);

/// The pods that hold an accelerator there and have not ended, but for the node's own daemons.
ApiResult<std::vector<Json>> findGpuWork(const ApiClient& api, const std::string& node);
bool toleratesTaint(const Json& pod, std::string_view key);

}  // namespace inquest
