#include "kubernetes/follower.h"

#include <condition_variable>
#include <random>

#include "base/text.h"
#include "kubernetes/object_facts.h"

namespace inquest {
namespace {

ApiResult<std::string> listWhole(const ApiClient& api, const ApiPlace& place, const FollowerSink& sink) {
  std::set<std::string> uids;
  const auto give = [&](Json& object) {
    uids.insert(objectUid(object));
    sink.onObject(object, false);
    return false;
  };
  return api.list(place, {}, give).map([&](const ApiList& list) {
    sink.onListed(uids);
    sink.onProgress(list.resourceVersion);
    return list.resourceVersion;
  });
}

}  // namespace

void followResource(const ApiClient& api, const ApiPlace& place, std::string revision, const FollowerSink& sink,
                    const std::stop_token& stop) {
  constexpr Duration kShortestPause = std::chrono::milliseconds(100);
  constexpr Duration kLongestPause = std::chrono::seconds(5);
  bool hasHeard = false;
  const auto onChange = [&](std::string_view type, Json& object) {
    hasHeard = true;
    const std::string reached = textAt(object, "metadata.resourceVersion");
    if (type != "BOOKMARK") sink.onObject(object, type == "DELETED");
    sink.onProgress(revision = reached);
  };
  const auto followOnce = [&]() -> ApiResult<void> {
    // A list of one shows that the server answers, which a quiet watch does not. It also refuses a revision from the
    // future, as after etcd was restored, for which a watch would wait for ever.
    const auto ready =
        revision.empty()
            ? listWhole(api, place, sink)
            : api.send(place, "list", {.url = formatQuery({{"limit", "1"}})}).map([&](const HttpResponse& answer) {
                return revisionOf(parseJson(answer.body)) < parseInteger(revision) ? "" : revision;
              });
    if (!ready) return tl::unexpected(ready.error());
    revision = *ready;
    if (revision.empty()) return {};
    sink.onState({});
    return api.watch(place, {{"resourceVersion", revision}, {"allowWatchBookmarks", "true"}},
                     std::chrono::seconds(120 + std::random_device()() % 120), std::nullopt, onChange, stop);
  };
  for (Duration pause{}; pauseFor(pause, stop);) {
    ApiResult<void> outcome;
    hasHeard = false;
    const bool resumes = !revision.empty();
    const auto start = std::chrono::steady_clock::now();
    try {
      outcome = followOnce();
    } catch (const std::exception& error) {
      outcome = tl::unexpected(ApiError{0, error.what()});
    }
    const bool isExpired = !outcome && outcome.error().isExpired();
    if (isExpired) revision.clear();
    if (!outcome && !stop.stop_requested())
      sink.onState(isExpired ? "its revision has expired (410), so it is listed again" : outcome.error().message);
    // A proxy may end each watch at once, and a busy server may expire each list before it is watched.
    const bool hasWatched = hasHeard || (outcome && std::chrono::steady_clock::now() - start > std::chrono::seconds(1));
    const bool mustList = resumes && revision.empty();
    pause = hasWatched || mustList ? kShortestPause : std::clamp(2 * pause, kShortestPause, kLongestPause);
  }
}

}  // namespace inquest
