#include "execute/capacity/own_check.h"

#include <fmt/format.h>

#include "os/machine.h"

namespace inquest {

Result<NodeHealth> ownCheckOf(const NodeStore& store, const NodeChecker& checker, const Settings& settings,
                              Instant after) {
  constexpr std::chrono::minutes kFresh(15);
  if (store.node() == settings.node) return checker.grade(checker.collect({}));
  const auto files = store.kept(kLatestLook);
  if (files && files->time > std::max(after, currentTime() - kFresh)) return checker.grade(*files);
  return failure(fmt::format("{} holds no recent check of {}; run this on the node, or wait for its health check",
                             settings.spoolDir, store.node()));
}

Result<NodeHealth> ownCheckWithDeepOf(const NodeStore& store, const NodeChecker& checker, const Settings& settings) {
  auto health = ownCheckOf(store, checker, settings, Instant::min());
  if (const auto deep = store.kept(kFailedDeepLook);
      health && deep && deep->time > currentTime() - std::chrono::days(1))
    checker.addFailedDeepCheck(store, *health);
  return health;
}

}  // namespace inquest
