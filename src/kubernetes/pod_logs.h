#pragma once

#include <string>
#include <vector>

#include "kubernetes/api_client.h"

namespace inquest {

/// One instance of one container.
struct LogName {
  std::string space;
  std::string pod;
  std::string uid;
  std::string container;
  /// Counted as the kubelet counts them.
  int64_t restart = 0;
  bool isPrevious = false;
  /// Nothing while it runs.
  std::optional<Instant> ended;

  /// The name in a bundle, by which the readers know whose it is.
  std::string source() const;
  /// The same whether it is the current or the previous one, and safe as a file's name.
  std::string key() const;
};

/// The current and previous logs of the containers that hold accelerators or have failed. A sidecar's errors are not
/// the run's. With `ofAll`, of every container that has run.
std::vector<LogName> logsOfPod(const Json& pod, bool ofAll = false);

struct LogLimits {
  size_t bytes = size_t{16} << 20U;
  std::optional<int> lines;
  /// Zero for the usual one.
  Duration timeout{};
  /// Reads on until the container ends. What came before the timeout is kept.
  bool follows = false;
};

/// With a time on each line. Of a longer one, its start and its end.
ApiResult<std::string> readPodLog(const ApiClient& api, const LogName& name, const LogLimits& limits);

std::optional<Instant> firstTimeIn(std::string_view log);
std::optional<Instant> lastTimeIn(std::string_view log);
/// Two readings of one log, with the lines that both have only once.
std::string joinedLogs(std::string earlier, std::string_view later);

/// The output of a command in a running container.
ApiResult<std::string> runInPod(const ApiClient& api, const Json& pod, const std::string& container,
                                const Command& command);

}  // namespace inquest
