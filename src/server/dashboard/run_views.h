#pragma once

#include <list>

#include "investigate/recording/run_logs.h"
#include "os/http/http_server.h"
#include "server/site.h"

namespace inquest {

/// What the dashboard asks about one run, whose reader has been let in already.
class RunViews {
 public:
  explicit RunViews(Site& site) : site_(site) {}

  HttpReply details(const RunRecord& run, const Json& row);
  HttpReply series(const RunRecord& run, const Query& query);
  HttpReply logs(const RunRecord& run, const Query& query);
  HttpReply comparison(const RunRecord& a, const RunRecord& b);

 private:
  struct View {
    Recording recording;
    /// Null until it has been judged.
    Json report;
    Report place;
    /// Of a scheduler's run alone. A recording's own files are quicker to read than its bundle.
    std::shared_ptr<const Bundle> bundle;

    Json document() const;
    std::vector<RunLog> logs() const;
    std::string_view timedLog() const;
  };

  View viewOf(const RunRecord& run);
  std::shared_ptr<const Bundle> bundleOf(const RunRecord& run);
  Usage usageIn(const View& view, std::optional<Instant> from, std::optional<Instant> to, size_t points,
                std::vector<Absence>& absent) const;

  Site& site_;
  std::mutex mutex_;
  /// The last few, by path and time, since each page of a log is a request.
  std::list<std::pair<std::string, std::shared_ptr<const Bundle>>> bundles_;
};

}  // namespace inquest
