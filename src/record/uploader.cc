#include "record/uploader.h"

#include "investigate/server_access.h"
#include "os/stop_signal.h"

namespace inquest {

Uploader::Uploader(const Settings& settings, const std::string& folder) {
  if (settings.server.url.empty()) return;
  thread_ = std::jthread([this, &settings, folder](const std::stop_token& stop) {
    const ServerClient server = serverFor(settings);
    PartSender sender(folder);
    for (bool isLast = false;; pauseFor(std::chrono::seconds(5), lastRound_.get_token())) {
      isLast = lastRound_.stop_requested();
      auto sent = sender.send(server, stop);
      if (!isLast) continue;
      outcome_.set_value(sent ? std::move(sent) : sender.send(server, stop));
      return;
    }
  });
}

std::optional<std::string> Uploader::finish() {
  if (!thread_.joinable()) return std::nullopt;
  lastRound_.request_stop();
  auto outcome = outcome_.get_future();
  const Result<std::string> sent = outcome.wait_for(std::chrono::seconds(10)) == std::future_status::ready
                                       ? outcome.get()
                                       : failure("it did not take all of it in 10 s");
  thread_ = {};
  if (!sent) say("the recording is kept here, and the server lacks its end: " + sent.error().message);
  return sent ? std::optional(*sent) : std::nullopt;
}

}  // namespace inquest
