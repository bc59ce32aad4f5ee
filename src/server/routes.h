#pragma once

#include <semaphore>

#include "server/access.h"
#include "server/dashboard/run_views.h"
#include "server/fleet/fleet_views.h"

namespace inquest {

constexpr size_t kLargestRequestBody = size_t{20} << 20U;
constexpr size_t kMostServerConnections = 256;

/// The HTTP API, which docs/openapi.json describes.
class Routes {
 public:
  /// `leader` gives the site of this replica's term, or null.
  Routes(Site& site, Access& access, std::function<std::shared_ptr<Site>()> leader)
      : site_(site), access_(access), leader_(std::move(leader)), views_(site), fleet_(site) {}

  HttpReply answer(const HttpCall& call);

 private:
  using Path = std::span<const std::string>;

  HttpReply route(const HttpCall& call);
  HttpReply read(const HttpCall& call, const Caller& caller, Path path);
  tl::expected<RunRecord, HttpReply> runFor(const Caller& caller, const std::string& id);
  /// After its first judgement, which a run that is well may not have had.
  RunRecord judged(const RunRecord& run);
  HttpReply comparison(const HttpCall& call, const Caller& caller);
  /// `path` is the run's id and what follows it.
  HttpReply ofRun(const HttpCall& call, const Caller& caller, Path path);
  HttpReply upload(const HttpCall& call, const Caller& caller, Path path);
  HttpReply putLog(const std::string& node, Path path, std::string_view text);
  std::string metrics();

  Site& site_;
  Access& access_;
  std::function<std::shared_ptr<Site>()> leader_;
  RunViews views_;
  FleetViews fleet_;
  std::atomic<Instant> lastComplaint_;
  std::counting_semaphore<> uploads_{8};
  std::mutex mutex_;
  std::map<int, uint64_t> repliesByStatus_;
};

}  // namespace inquest
