#include "kubernetes/pod_logs.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "base/text_ends.h"
#include "kubernetes/object_facts.h"
#include "readers/kubernetes/objects.h"

namespace inquest {
namespace {

std::set<std::string> mainContainersOf(const Json& pod) {
  std::set<std::string> names;
  const auto containers = itemsAt(pod, "spec.containers");
  for (const Json& container : containers) {
    if (containerUsesAccelerator(container)) names.insert(textAt(container, "name"));
  }
  const std::string usual = entryAt(pod, "metadata.annotations", "kubectl.kubernetes.io/default-container");
  if (names.empty() && !containers.empty()) names.insert(usual.empty() ? textAt(containers.front(), "name") : usual);
  return names;
}

/// The kubelet writes its own error after the lines that it could read, with a status of success and no time in front.
std::string takeKubeletsError(std::string& log) {
  const size_t start = log.rfind('\n', log.find_last_not_of('\n')) + 1;
  if (!startsWithAny(std::string_view(log).substr(start), {"unable to retrieve container logs", "failed to "}))
    return {};
  std::string error = shortened(trim(std::string_view(log).substr(start)), 300);
  log.resize(start);
  return error;
}

/// Takes one frame of a WebSocket from the front, if it is all there.
std::optional<std::string> takeFrame(std::string& bytes) {
  if (bytes.size() < 2) return std::nullopt;
  size_t length = static_cast<uint8_t>(bytes[1]) & 0x7fU;
  size_t header = 2;
  if (length >= 126) {
    header = length == 126 ? 4 : 10;
    length = 0;
    for (size_t at = 2; at < std::min(header, bytes.size()); ++at)
      length = length << 8U | static_cast<uint8_t>(bytes[at]);
  }
  if (bytes.size() < header || bytes.size() - header < length) return std::nullopt;
  // A control frame, such as the one that closes, belongs to no channel.
  const bool isControl = (static_cast<uint8_t>(bytes[0]) & 0x08U) != 0;
  std::string payload = isControl ? "" : bytes.substr(header, length);
  bytes.erase(0, header + length);
  return payload;
}

}  // namespace

std::string LogName::source() const {
  return fmt::format("pods/{}/{}{}.log", pod, container, isPrevious ? ".previous" : "");
}

std::string LogName::key() const { return fmt::format("{}.{}.{}", urlEncoded(uid), urlEncoded(container), restart); }

std::vector<LogName> logsOfPod(const Json& pod, bool ofAll) {
  const std::set<std::string> mains = mainContainersOf(pod);
  std::vector<LogName> names;
  for (const std::string_view list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const Json& status : itemsAt(pod, list)) {
      const bool hasEarlier = valueAt(status, "lastState.terminated").is_object();
      const bool waits = valueAt(status, "state.waiting").is_object();
      const bool hasFailed = integerAt(status, "state.terminated.exitCode").value_or(0) != 0 || (waits && hasEarlier);
      LogName name{objectSpace(pod), objectName(pod), objectUid(pod), textAt(status, "name"),
                   integerAt(status, "restartCount").value_or(0)};
      if ((waits && !hasEarlier) ||
          (!ofAll && (!hasFailed || isSidecar(pod, name.container)) && !mains.contains(name.container)))
        continue;
      name.ended = instantAt(status, waits ? "lastState.terminated.finishedAt" : "state.terminated.finishedAt");
      names.push_back(name);
      // During a back-off, the previous log is the current one again.
      if (!hasEarlier || waits || name.restart == 0) continue;
      --name.restart;
      name.isPrevious = true;
      name.ended = instantAt(status, "lastState.terminated.finishedAt");
      names.push_back(std::move(name));
    }
  }
  return names;
}

std::optional<Instant> firstTimeIn(std::string_view log) {
  return instantAt(Json(log.substr(0, std::min<size_t>(log.find(' '), 40))), "");
}

std::optional<Instant> lastTimeIn(std::string_view log) {
  return firstTimeIn(trim(log).substr(trim(log).rfind('\n') + 1));
}

std::string joinedLogs(std::string earlier, std::string_view later) {
  const auto last = lastTimeIn(earlier);
  while (!later.empty() && firstTimeIn(later) <= last)
    later.remove_prefix(std::min(later.find('\n'), later.size() - 1) + 1);
  return earlier.append(later);
}

// NOLINTNEXTLINE(misc-no-recursion): once, for the previous instance
ApiResult<std::string> readPodLog(const ApiClient& api, const LogName& name, const LogLimits& limits) {
  const Query query{{"container", name.container},
                    {"timestamps", "true"},
                    {"previous", name.isPrevious ? "true" : ""},
                    {"follow", limits.follows ? "true" : ""},
                    {"tailLines", limits.lines ? std::to_string(*limits.lines) : ""}};
  TextEnds ends(limits.bytes);
  const auto onData = [&](std::string_view part) {
    ends.add(part);
    return true;
  };
  const auto answer = api.send({podsResource(), name.space, name.pod, "log"}, "get",
                               {.url = formatQuery(query), .timeout = limits.timeout, .onData = onData});
  std::string text = ends.finish();
  if (!answer && (text.empty() || !limits.follows)) return tl::unexpected(answer.error());
  if (const std::string error = takeKubeletsError(text); !error.empty() && (text.empty() || !limits.follows)) {
    const bool isRemoved = containsAny(error, {"unable to retrieve", "resolving symlinks", "no such file"});
    return tl::unexpected(isRemoved ? ApiError{404, "the node has removed it"} : ApiError{0, "the kubelet " + error});
  }
  if (!name.ended || firstTimeIn(text) < *name.ended + std::chrono::seconds(1)) return text;
  // The container has restarted since its status was read, or another pod has taken the name.
  if (name.isPrevious) return tl::unexpected(ApiError{404, "a later instance has taken its place"});
  LogName previous = name;
  previous.isPrevious = true;
  return readPodLog(api, previous, limits);
}

ApiResult<std::string> runInPod(const ApiClient& api, const Json& pod, const std::string& container,
                                const Command& command) {
  constexpr char kOutputChannel = 1;
  constexpr char kStatusChannel = 3;
  constexpr size_t kLargestOutput = size_t{1} << 20U;
  HttpRequest request{.url = formatQuery({{"container", container}, {"stdout", "true"}}),
                      .headers = {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
                                  "Sec-WebSocket-Key: " + base64Encoded("inquest exec key"),
                                  "Sec-WebSocket-Protocol: v4.channel.k8s.io"},
                      .timeout = std::chrono::seconds(10)};
  for (const std::string& word : command) request.url += "&command=" + urlEncoded(word);
  std::string unread;
  std::string output;
  Json status;
  request.onData = [&](std::string_view part) {
    unread += part;
    while (const auto frame = takeFrame(unread)) {
      if (frame->starts_with(kOutputChannel)) output += frame->substr(1);
      if (frame->starts_with(kStatusChannel) && frame->size() > 1) status = parseJson(frame->substr(1));
    }
    return status.is_null() && unread.size() + output.size() < kLargestOutput;
  };
  return api.send({podsResource(), objectSpace(pod), objectName(pod), "exec"}, "get and create", std::move(request))
      .and_then([&](const HttpResponse&) -> ApiResult<std::string> {
        if (textAt(status, "status") == "Success") return output;
        return tl::unexpected(ApiError{0, command.front() + " failed: " + shortened(textAt(status, "message"), 200)});
      });
}

}  // namespace inquest
