#pragma once

#include <functional>
#include <set>
#include <stop_token>

#include "kubernetes/api_client.h"
#include "os/stop_signal.h"

namespace inquest {

/// Whoever keeps a copy of one resource.
struct FollowerSink {
  /// The same revision may come twice.
  std::function<void(Json& object, bool isDeleted)> onObject;
  /// After a whole list: any other object was deleted meanwhile.
  std::function<void(const std::set<std::string>& uids)> onListed;
  /// All up to this revision has been given.
  std::function<void(const std::string& revision)> onProgress;
  /// Empty when it follows again.
  std::function<void(const std::string& problem)> onState;
};

/// Watches from the revision, and lists first if there is none or it has expired. It outlasts any outage.
void followResource(const ApiClient& api, const ApiPlace& place, std::string revision, const FollowerSink& sink,
                    const std::stop_token& stop);

}  // namespace inquest
