#include "record/recorder.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <csignal>
#include <future>

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "os/stop_signal.h"
#include "readers/document.h"
#include "record/client_sockets.h"
#include "record/launch_facts.h"
#include "record/own_sampling.h"
#include "record/run_ending.h"
#include "record/run_notes.h"
#include "record/sample_notes.h"
#include "record/stall_response.h"
#include "record/uploader.h"
#include "record/wrapper/recorder_link.h"
#include "slurm/node_config.h"
#include "store/recording/local_runs.h"

namespace inquest {
namespace {

constexpr size_t kLongestOutputLine = size_t{64} << 10U;
constexpr size_t kLongestLaunch = size_t{16} << 20U;

/// It must outlive whatever ends the job, and the wrapper needs to know which signals reached the whole group.
void takeSignals(bool reports) {
  sigset_t all{};
  sigfillset(&all);
  for (const int number : {SIGTSTP, SIGTTIN, SIGCHLD, SIGSEGV, SIGBUS}) sigdelset(&all, number);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  if (!reports) return;
  prctl(PR_SET_NAME, "run-recorder");
  fcntl(kSignalReports, F_SETFL, O_NONBLOCK);
  std::thread([all] {
    for (int number = 0; sigwait(&all, &number) == 0;) {
      const SignalReport report{number, std::chrono::steady_clock::now()};
      std::ignore = write(kSignalReports, &report, sizeof report);
    }
  }).detach();
}

void waitForAny(const std::vector<int>& descriptors, int milliseconds) {
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  poll(watched.data(), watched.size(), milliseconds);
}

class Recorder {
 public:
  Recorder(const RecorderOptions& options, const Settings& settings, const RunIdentity& identity, OpenedPart part,
           LineSource owner)
      : options_(options),
        settings_(settings),
        identity_(identity),
        runId_(std::move(part.runId)),
        writer_(std::move(part.writer)),
        owner_(std::move(owner)),
        clients_(options.socketName, greeting()),
        notes_(writer_, {.node = settings.node, .rank = identity.rank.value_or(-1)},
               (static_cast<uint64_t>(settings.record.megabytes) << 20U) / 2),
        stalls_(settings, runId_, writer_, clients_, options.launch.onStall, identity.leads()),
        uploader_(settings, writer_.folder()) {
    Descriptor(dup(STDOUT_FILENO)).writeAll(greeting());
    if (!options.isWrapped) {
      startSampling(options.owner);
      return;
    }
    for (const int stream : {kRecordedStdout, kRecordedStderr})
      outputs_.emplace_back(Descriptor(stream), kLongestOutputLine);
  }

  void run() {
    if (identity_.leads())
      revision_ = std::async(std::launch::async, [this] { return findRevision(options_.launch.command, settings_); });
    for (Instant tick; end_.empty();) {
      std::vector<int> descriptors = clients_.descriptors();
      descriptors.push_back(owner_.descriptor().get());
      // Waking for each of many short steps would cost more than the rest of the recording.
      if (stepsQuickly_ && lastRead_ < kSmallRead) waitForAny({owner_.descriptor().get()}, kGatherMilliseconds);
      for (const LineSource& output : outputs_) descriptors.push_back(output.descriptor().get());
      waitForAny(descriptors, static_cast<int>(kTick.count()));
      const Instant now = currentTime();
      readAll(now);
      readOwner(now);
      if (std::chrono::abs(now - tick) >= kTick) onTick(tick = now);
    }
    finish();
  }

 private:
  static constexpr std::chrono::milliseconds kTick{1000};
  static constexpr int kGatherMilliseconds = 200;
  static constexpr size_t kSmallRead = size_t{16} << 10U;

  std::string greeting() const { return formatJsonLine(JsonObject{{"run", runId_}}); }

  void startSampling(pid_t root) {
    root_ = root;
    if (!settings_.record.resources) {
      stopSampling();
      return;
    }
    SampleTarget target{.id = runId_,
                        .roots = {root},
                        .space = identity_.space,
                        .pod = identity_.pod,
                        .rank = identity_.rank.value_or(-1),
                        .isInside = true,
                        .isScheduled = identity_.scheduler != Scheduler::kNone};
    if (identity_.scheduler == Scheduler::kSlurm)
      takeSlurmLimits([](const char* name) { return std::string(environmentVariable(name)); }, target);
    sampling_.emplace(settings_, runId_, std::move(target));
  }

  void stopSampling() {
    sampling_.reset();
    writer_.noteAbsences({{"resources", "their collection was turned off for this run"}}, currentTime());
  }

  void takeHello(ClientSockets::Client& client, const Json& hello, Instant now) {
    client.rank = static_cast<int>(std::clamp<int64_t>(integerAt(hello, "rank").value_or(-1), -1, INT32_MAX - 1));
    JsonObject facts{{"rank", std::max(client.rank, 0)}, {"stage", orNull(integerAt(hello, "stage"))}};
    if (client.rank <= 0) facts["params"] = redactedParams(valueAt(hello, "config"));
    for (const std::string_view name : {"project", "name"}) facts[name] = orNull(shortened(textAt(hello, name), 200));
    writer_.addEvent("facts", now, std::move(facts));
    if (textAt(hello, "resources") == "false") stopSampling();
    if (sampling_ && client.rank >= 0) sampling_->nameRank(client.pid, client.rank);
  }

  /// True if anything had come.
  bool readAll(Instant now) {
    bool gotAny = clients_.read(now, [&](ClientSockets::Client& client, const Json& message) {
      const std::string type = textAt(message, "type");
      if (type == "hello") takeHello(client, message, now);
      if (type == "end" && !options_.isWrapped) end_ = {{"status", integerAt(message, "status").value_or(0)}};
      notes_.addMessage(message, client.rank, now);
      if (type != "flush") return;
      notes_.saveProgress(now, /*isLast=*/true);
      writer_.flush(now);
      client.tell({{"type", "flushed"}});
    });
    lastRead_ = 0;
    for (LineSource& output : outputs_) {
      const std::string_view lines = output.read(now);
      lastRead_ += lines.size();
      notes_.addOutput(lines, now);
      // A progress bar ends no line.
      notes_.addOutput(output.takeUnfinished(now, std::chrono::seconds(1)), now);
      gotAny = gotAny || !output.isDry();
    }
    return gotAny;
  }

  void drain(Instant now) {
    for (const Instant deadline = now + std::chrono::seconds(2); readAll(now) && currentTime() < deadline;) {
    }
  }

  void readOwner(Instant now) {
    for (const std::string_view line : split(owner_.read(now), '\n')) {
      Json message = parseJson(line);
      if (textAt(message, "type") == "started")
        startSampling(static_cast<pid_t>(integerAt(message, "pid").value_or(0)));
      if (textAt(message, "type") == "held_up") stalls_.excuseUntil(now);
      if (textAt(message, "type") != "end") continue;
      end_ = std::move(message.as_object());
      end_.erase("type");
    }
    if (!end_.empty() || (owner_.isOpen() && (kill(options_.owner, 0) == 0 || errno == EPERM))) return;
    drain(now);
    // A wrapper passes every other signal on. A Python process may also have crashed.
    if (end_.empty()) end_ = options_.isWrapped ? JsonObject{{"signal", SIGKILL}} : JsonObject{{"lost", true}};
  }

  void writeSamples() {
    if (!sampling_) return;
    for (const auto& [time, sample] : sampling_->take())
      writeSample(writer_, sample, time, [&, at = time](const SeriesKey& key) { return sampling_->isMine(key, at); });
  }

  void writeRevision(Duration patience) {
    if (!revision_.valid() || revision_.wait_for(patience) != std::future_status::ready) return;
    if (const std::string revision = revision_.get(); !revision.empty())
      writer_.addEvent("facts", currentTime(), {{"revision", revision}});
  }

  void tell(const std::string& text) const {
    if (!options_.launch.isQuiet && !text.empty()) say(text);
  }

  void tellProblems() {
    if (const auto problem = writer_.takeProblem())
      say("the recording is incomplete, and the command is not affected: " + problem->message);
    if (notes_.takeTrimmed())
      tell(fmt::format("the output is past its share of {} MB (record.megabytes), so only its start and end are kept",
                       settings_.record.megabytes));
  }

  void prune(Instant now) {
    pruned_ = now;
    // It says so even when it is quiet.
    if (const std::string done =
            identity_.leads() ? LocalRuns(settings_.stateDir).prune(settings_.record.megabytes, runId_, now) : "";
        !done.empty())
      say(done);
  }

  void onTick(Instant now) {
    constexpr int64_t kQuickSteps = 40;
    const int64_t step = notes_.progress().step.value_or(0);
    stepsQuickly_ = step - std::exchange(stepAtTick_, step) >= kQuickSteps;
    writeSamples();
    writeRevision({});
    notes_.saveProgress(now, /*isLast=*/false);
    writer_.flush(now);
    tellProblems();
    if (options_.isWrapped) stalls_.watch(notes_, root_, now);
    if (now - pruned_ > std::chrono::minutes(10)) prune(now);
  }

  void finish() {
    const Instant ended = currentTime();
    drain(ended);
    for (LineSource& output : outputs_) notes_.addOutput(output.takeUnfinished(ended, {}), ended);
    if (stalls_.finish()) end_["ended_for_stall"] = true;
    const Json end = end_;
    const bool wasInterrupted =
        textAt(end, "interrupted") == "true" || integerAt(end, "signal") == SIGINT || integerAt(end, "status") == 130;
    const bool isOrdinary = wasInterrupted || end_.contains("not_started") || integerAt(end, "signal") == SIGPIPE;
    const bool hasFailed = !isOrdinary && (integerAt(end, "status") != 0 || end_.contains("ended_for_stall"));
    // Whatever kills a job may soon kill this too, so the end is on record before the slow parts.
    writeSamples();
    notes_.saveProgress(ended, /*isLast=*/true);
    writer_.flush(ended);
    writer_.addEvent("exit", ended, end_);
    const RunEnding ending(settings_, runId_, writer_.folder());
    const bool speaks = options_.isWrapped && !options_.launch.isQuiet && !identity_.isNested &&
                        (hasFailed || identity_.leads()) && ending.claim(hasFailed ? "diagnosed" : "announced");
    if (hasFailed) ending.saveCheck(writer_);
    if (sampling_) sampling_->finish();
    writeSamples();
    writeRevision(std::chrono::seconds(2));
    writer_.finish(ended, end_);
    tellProblems();
    if (speaks && !isOrdinary) ending.waitForPeers(std::chrono::seconds(2));
    const bool leftToAnother = !hasFailed && ending.isClaimed("diagnosed");
    if (speaks && !isOrdinary && !leftToAnother) ending.printDiagnosis(hasFailed);
    const std::string shownId = uploader_.finish().value_or(runId_);
    if (speaks && !end_.contains("not_started") && !leftToAnother) say("recorded as run/" + shownId);
    prune(currentTime());
  }

  const RecorderOptions& options_;
  const Settings& settings_;
  const RunIdentity& identity_;
  std::string runId_;
  PartWriter writer_;
  LineSource owner_;
  ClientSockets clients_;
  RunNotes notes_;
  StallResponse stalls_;
  Uploader uploader_;
  std::vector<LineSource> outputs_;
  std::optional<OwnSampling> sampling_;
  std::future<std::string> revision_;
  pid_t root_ = 0;
  int64_t stepAtTick_ = 0;
  bool stepsQuickly_ = false;
  size_t lastRead_ = 0;
  Instant pruned_ = currentTime() - std::chrono::minutes(9);
  /// Empty while the command runs.
  JsonObject end_;
};

Launch awaitLaunch(LineSource& owner) {
  std::string_view line;
  while (owner.isOpen() && line.empty()) {
    waitForAny({owner.descriptor().get()}, -1);
    line = owner.read(currentTime());
  }
  owner.putBack(line.size() - std::min(line.find('\n') + 1, line.size()));
  return launchOf(parseJson(line.substr(0, line.find('\n'))));
}

}  // namespace

Result<void> runRecorder(RecorderOptions options) {
  useSmallStacks();
  takeSignals(options.isWrapped);
  LineSource owner(Descriptor(dup(STDIN_FILENO)), kLongestLaunch);
  if (options.isWrapped) {
    options.launch = awaitLaunch(owner);
  } else {
    const std::string words = readRegularFile(fmt::format("/proc/{}/cmdline", options.owner)).value_or("");
    for (const std::string_view word : split(std::string_view(words).substr(0, words.size() - 1), '\0'))
      options.launch.command.emplace_back(word);
    options.launch.isInteractive = contains(words, "ipykernel") || options.launch.command.size() == 1;
  }
  const RunIdentity identity = identityOf(options.launch, options.isWrapped);
  JsonObject start = factsOfLaunch(options.launch);
  start["writer"] = nameOf(options.isWrapped ? PartWriterKind::kWrapper : PartWriterKind::kClient);
  auto loaded = loadSettings(options.launch.flags, featuresOfNode);
  auto part =
      loaded.and_then([&](const LoadedSettings& all) { return openPart(identity, std::move(start), all.settings); });
  if (!part) return failure("this run is not recorded, and goes on: " + part.error().message);
  Recorder(options, loaded->settings, identity, std::move(*part), std::move(owner)).run();
  return {};
}

}  // namespace inquest
