#pragma once

#include <semaphore>

#include "server/access.h"
#include "server/dashboard/run_views.h"
#include "server/run_judge.h"

namespace inquest {

constexpr size_t kLargestRequestBody = size_t{20} << 20U;
constexpr size_t kMostServerConnections = 256;

/// The HTTP API, which docs/openapi.json describes.
class Routes {
 public:
  Routes(Site& site, Access& access, RunJudge& judge) : site_(site), access_(access), judge_(judge), views_(site) {}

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
  RunJudge& judge_;
  RunViews views_;
  std::counting_semaphore<> uploads_{8};
  std::mutex mutex_;
  std::map<int, uint64_t> repliesByStatus_;
};

}  // namespace inquest
