#pragma once

#include "os/http/http_server.h"
#include "server/site.h"

namespace inquest {

/// The routes that weigh all runs, for a caller who may see them all.
class FleetViews {
 public:
  explicit FleetViews(Site& site) : site_(site) {}

  /// `what` is "suspects" or "fleet".
  HttpReply answer(const std::string& what, const Query& query);

 private:
  Site& site_;
  /// One at a time, since each holds all its attempts in memory.
  std::timed_mutex turn_;
};

}  // namespace inquest
