#pragma once

#include <future>
#include <thread>

#include "record/part_sender.h"

namespace inquest {

/// Sends a part to the server every few seconds, if there is a server. Its absence costs the run nothing.
class Uploader {
 public:
  Uploader(const Settings& settings, const std::string& folder);

  /// Sends the rest, for at most ten seconds. Gives the run's id there, if all of it arrived.
  std::optional<std::string> finish();

 private:
  std::stop_source lastRound_;
  std::promise<Result<std::string>> outcome_;
  std::jthread thread_;
};

}  // namespace inquest
