#pragma once

#include <set>

#include "model/incident.h"
#include "server/site.h"

namespace inquest {

/// Sends each incident's one notification to each channel, apart from the threads that act, so that a slow receiver
/// delays no action.
class Announcer {
 public:
  explicit Announcer(Site& site) : site_(site) {}

  /// Queues it if it is ripe and unsent. True while it may still need to be: the caller asks again later.
  bool consider(const Incident& incident);
  void workUntil(const std::stop_token& stop);

 private:
  bool isPartOfAnother(const Incident& incident) const;
  void announce(const std::string& id);

  Site& site_;
  Bell bell_;
  std::mutex mutex_;
  std::set<std::string> queued_;
};

}  // namespace inquest
