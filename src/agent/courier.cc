#include "agent/courier.h"

#include "api/server_client.h"
#include "kubernetes/follower.h"
#include "os/machine.h"
#include "os/stop_signal.h"

namespace inquest {

std::jthread startCourier(const Settings& settings, Outbox outbox) {
  return std::jthread([&settings, outbox = std::move(outbox)](const std::stop_token& stop) {
    constexpr Duration kIdlePause = std::chrono::milliseconds(500);
    const ServerClient server(settings.server, settings.path);
    std::string problem;
    // By file: the logs of pods that the server does not know, or not yet.
    std::map<std::string, std::pair<Instant, int>> unknown;
    for (Duration pause{}; pauseFor(pause, stop);) {
      auto item = outbox.next(
          [&](const std::string& file) { return !unknown.contains(file) || unknown[file].first < currentTime(); });
      if (!item) {
        pause = kIdlePause;
        continue;
      }
      const auto status = server.report(settings.node, item->target, std::move(item->body), stop);
      if (const std::string now = status ? "" : status.error().message;
          now.empty() != problem.empty() && !stop.stop_requested())
        say((problem = now).empty() ? "the server takes reports again" : "reports are kept for later: " + problem);
      pause = status ? Duration() : std::clamp<Duration>(2 * pause, kIdlePause, std::chrono::seconds(10));
      if (!status) continue;
      constexpr int kMostTries = 10;
      if (*status == Delivery::kUnknownPod && ++unknown[item->file].second < kMostTries) {
        unknown[item->file].first = currentTime() + std::chrono::seconds(1 << unknown[item->file].second);
        continue;
      }
      if (*status == Delivery::kRefused) say("the server will not take " + item->target);
      Outbox::remove(*item);
      unknown.erase(item->file);
    }
  });
}

}  // namespace inquest
