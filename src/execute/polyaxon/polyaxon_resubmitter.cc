#include <fmt/format.h>

#include "base/text.h"
#include "execute/polyaxon/run_override.h"
#include "execute/retry/resubmitter.h"
#include "kubernetes/object_facts.h"
#include "polyaxon/run_attempts.h"
#include "remedy/declaration.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

// Keys of meta_info. The first has the lineage and the override with which an attempt was made.
constexpr std::string_view kRelaunchKey = "inquest_retry";
constexpr std::string_view kRestartKey = "inquest_restart";
constexpr std::string_view kRelaunchSchema = "inquest.polyaxon_retry/v1";

/// A run as it stands, with what has been made of its latest attempt.
struct RunStanding {
  PolyaxonRun run;
  int attempt = 0;
  JsonArray clones;

  /// Deterministic, so that a restart whose answer was lost can be found.
  std::string restartName(int ofAttempt) const {
    return fmt::format("retry-{}-{}", run.name.uuid.substr(0, 12), ofAttempt);
  }

  std::string successor(int ofAttempt) const {
    const Json& noted = valueAt(valueAt(run.record, "meta_info"), kRestartKey);
    std::string uuid = integerAt(noted, "attempt") == ofAttempt ? textAt(noted, "uuid") : "";
    for (const Json& clone : clones) {
      // A clone's record has no time, so once the run has been resumed only one that lives is surely of this attempt.
      const bool countsAsNext =
          textAt(clone, "cloning_kind") != "cache" && (ofAttempt == 0 || !PolyaxonRun{.record = clone}.isDone());
      if (uuid.empty() && (countsAsNext || textAt(clone, "name") == restartName(ofAttempt)))
        uuid = textAt(clone, "uuid");
    }
    // Unlike a run's own record, a clone's has dashes in it.
    std::erase(uuid, '-');
    return uuid.empty() ? "" : PolyaxonName{run.name.owner, run.name.project, uuid}.target();
  }

  /// The record is written before a resume is asked for, so it may be of an attempt that never came.
  const Json& relaunchRecord() const {
    const Json& record = valueAt(valueAt(run.record, "meta_info"), kRelaunchKey);
    return integerAt(record, "attempt") > attempt ? valueAt(record, "before") : record;
  }
};

Result<RunStanding> standingOfRun(const PolyaxonClient& client, const std::string& target) {
  auto run = parsePolyaxonTarget(target).and_then([&](const PolyaxonName& name) { return client.run(name); });
  if (!run) return tl::unexpected(run.error());
  const auto conditions = client.conditions(run->name);
  auto clones = client.clones(run->name);
  if (!conditions || !clones) return tl::unexpected(conditions ? clones.error() : conditions.error());
  return RunStanding{std::move(*run), attemptsInConditions(*conditions).back().number, std::move(*clones)};
}

/// Polyaxon calls a run failed only when its own retries are spent, and may do so before its pods have stopped.
std::string whyStillAlive(const PolyaxonRun& run, const Cluster* cluster) {
  if (!run.isDone()) {
    const int64_t retries = integerAt(run.compiled(), "termination.maxRetries").value_or(0);
    return fmt::format("Polyaxon has it as {}{}", run.status(),
                       retries > 0 ? fmt::format(", and retries it by itself (maxRetries is {})", retries) : "");
  }
  if (cluster == nullptr) return {};
  const auto pods = cluster->api.list({podsResource(), run.space},
                                      {{"labelSelector", fmt::format("{}={}", kPolyaxonUuidLabel, run.name.uuid)}},
                                      [](const Json& pod) { return !podHasEnded(pod); });
  if (!pods) return "its pods cannot be listed: " + pods.error().message;
  return pods->items.empty() ? "" : fmt::format("its pod {} has not ended", objectName(pods->items.front()));
}

class PolyaxonResubmitter final : public Resubmitter {
 public:
  PolyaxonResubmitter(RunStanding standing, ResubmitOptions options)
      : standing_(std::move(standing)), options_(std::move(options)) {}

  Result<void> describe(const Cluster* cluster) {
    const PolyaxonRun& run = standing_.run;
    subject = {.target = run.name.target(),
               .space = run.space,
               .user = textAt(run.record, "user"),
               .declaration = options_.declaration,
               .lineage = lineageOf(valueAt(standing_.relaunchRecord(), "lineage")),
               .stillAlive = whyStillAlive(run, cluster),
               .notWanted = isOneOf(run.status(), {"stopped", "succeeded", "skipped"})
                                ? "Polyaxon has it as " + run.status()
                                : "",
               .successor = standing_.successor(standing_.attempt)};
    const auto replicas = replicasOf(run.compiled());
    if (replicas.empty()) return {};
    const PolyaxonReplica& main = replicas.front();
    subject.program = OperationProgram(run, main, valueAt(standing_.relaunchRecord(), "override.params")).program();
    subject.memory = memoryOfReplica(main);
    subject.gpus = gpusOfReplica(main);
    subject.workers = 0;
    std::string declared;
    for (const PolyaxonReplica& replica : replicas) {
      if (replica.isMain)
        subject.workers += std::clamp<int64_t>(integerAt(replica.spec, "replicas").value_or(1), 1, INT32_MAX);
      if (declared.empty()) declared = entryAt(replica.spec, "environment.annotations", kDeclarationAnnotation);
    }
    if (subject.declaration || declared.empty()) return {};
    return parseDeclaration(declared, kDeclarationAnnotation).map([&](Declaration declaration) {
      subject.declaration = std::move(declaration);
    });
  }

  Result<void> addSteps(const Adaptation& adaptation, const Lineage& lineage, Plan& plan) const override {
    const PolyaxonRun& run = standing_.run;
    const std::string flags = fmt::format("-p {}/{} -uid {}", run.name.owner, run.name.project, run.name.uuid);
    if (!run.operation().is_object())
      return failure("it has no Polyaxonfile, so Polyaxon only tracked it and cannot run it");
    if (!run.isDone())
      return failure(fmt::format("{}; to end it first: polyaxon ops stop {}", subject.stillAlive, flags));
    if (!options_.restarts && textAt(run.record, "original.kind") == "cache")
      return failure("it is a cache hit, which Polyaxon cannot resume; use --restart");
    const Json& before = standing_.relaunchRecord();
    auto made = overrideFor(run, valueAt(before, "override"), adaptation, options_.presets);
    if (!made) return tl::unexpected(made.error());
    const JsonObject record{{"schema", kRelaunchSchema},
                            {"attempt", options_.restarts ? 0 : standing_.attempt + 1},
                            {"lineage", lineageAsJson(lineage)},
                            {"override", made->content}};
    Command command{"polyaxon", "ops", options_.restarts ? "restart" : "resume"};
    for (const std::string_view word : split(flags, ' ')) command.emplace_back(word);
    if (!made->content.empty()) {
      command.insert(command.end(), {"-f", "override.json"});
      plan.notes.push_back("override.json is " + packJson(made->content));
    }
    if (options_.restarts) plan.notes.emplace_back("A restart is a new run, whose outputs folder starts empty");
    plan.steps.push_back({{.kind = options_.restarts ? StepKind::kRestartRun : StepKind::kResumeRun,
                           .why = options_.restarts ? "Polyaxon runs it again as a new run"
                                                    : "Polyaxon runs it again, with its outputs so far",
                           .key = fmt::format("{}#{}", subject.target, standing_.attempt),
                           .subject = subject.target,
                           .data = JsonObject{{"after_attempt", standing_.attempt}, {"record", record}}},
                          std::move(command)});
    plan.changes.insert(plan.changes.end(), made->changes.begin(), made->changes.end());
    if (!options_.restarts) plan.followUp = subject.target;
    return {};
  }

 private:
  RunStanding standing_;
  ResubmitOptions options_;
};

JsonObject bodyWithOverride(const Json& record) {
  const JsonObject* content = valueAt(record, "override").if_object();
  return content == nullptr || content->empty() ? JsonObject() : JsonObject{{"content", packJson(*content)}};
}

Result<std::string> resumePolyaxonRun(const PolyaxonClient& client, const RunStanding& standing, const Json& record) {
  JsonObject noted = record.is_object() ? record.get_object() : JsonObject();
  if (const JsonObject* before = standing.relaunchRecord().if_object()) {
    noted["before"] = *before;
    noted["before"].as_object().erase("before");
  }
  // First, so that no attempt runs without its count of retries.
  return client.merge(standing.run.name, {}, {{kRelaunchKey, noted}})
      .and_then([&] { return client.relaunch(standing.run.name, "resume", bodyWithOverride(record)); })
      .map([&](const Json& /*same*/) { return standing.run.name.target(); });
}

Result<std::string> restartPolyaxonRun(const PolyaxonClient& client, const RunStanding& standing, const Json& record) {
  const PolyaxonName& name = standing.run.name;
  JsonObject body = bodyWithOverride(record);
  body["name"] = standing.restartName(standing.attempt);
  body["meta_info"] = JsonObject{{kRelaunchKey, record}};
  return client.relaunch(name, "restart", body)
      .and_then([&](const Json& made) {
        return parsePolyaxonTarget(PolyaxonName{name.owner, name.project, textAt(made, "uuid")}.target());
      })
      .map([&](const PolyaxonName& made) {
        const JsonObject noted{{"schema", kRelaunchSchema}, {"attempt", standing.attempt}, {"uuid", made.uuid}};
        // The list of clones says the same, where the server has one.
        static_cast<void>(client.merge(name, {}, {{kRestartKey, noted}}));
        return made.target();
      });
}

}  // namespace

FoundResubmitter polyaxonResubmitter(const std::string& target, const ResubmitOptions& options, const Acting& acting) {
  auto standing = standingOfRun(PolyaxonClient(acting.settings), target);
  if (!standing) return tl::unexpected(standing.error());
  if (options.podSpace) {
    if (const auto checked = checkPodsPlace(standing->run, *options.podSpace); !checked)
      return tl::unexpected(checked.error());
  }
  auto resubmitter = std::make_unique<PolyaxonResubmitter>(std::move(*standing), options);
  if (const auto described = resubmitter->describe(acting.cluster); !described)
    return tl::unexpected(described.error());
  return resubmitter;
}

Lineage lineageOfPolyaxonRun(const std::string& target, const Settings& settings) {
  const auto standing = standingOfRun(PolyaxonClient(settings), target);
  return standing ? lineageOf(valueAt(standing->relaunchRecord(), "lineage")) : Lineage();
}

StepOutcome takePolyaxonStep(const Step& step, Plan& plan, const Acting& acting, Pass pass) {
  const PolyaxonClient client(acting.settings);
  const auto standing = standingOfRun(client, step.subject);
  // Nothing has been asked of it yet, and an outage passes.
  if (!standing) return {pass == Pass::kPreview ? StepResult::kFailed : StepResult::kWaiting, standing.error().message};
  const int attempt = smallNumberAt(step.data, "after_attempt");
  if (const std::string next = standing->attempt > attempt ? step.subject : standing->successor(attempt);
      !next.empty()) {
    plan.followUp = next;
    return {StepResult::kUnneeded, next == step.subject ? "it has been resumed" : "it has been restarted as " + next};
  }
  if (const std::string alive = whyStillAlive(standing->run, acting.cluster); !alive.empty())
    return {StepResult::kWaiting, alive};
  if (pass != Pass::kPerform) return {};
  const Json& record = valueAt(step.data, "record");
  const auto next = step.kind == StepKind::kRestartRun ? restartPolyaxonRun(client, *standing, record)
                                                       : resumePolyaxonRun(client, *standing, record);
  if (!next) return {StepResult::kFailed, next.error().message};
  plan.followUp = *next;
  return {StepResult::kDone, *next == step.subject ? "" : "the new run is " + *next};
}

}  // namespace inquest
