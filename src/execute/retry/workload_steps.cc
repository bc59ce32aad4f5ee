#include <fmt/format.h>

#include "base/quantity.h"
#include "execute/plan_runner.h"
#include "execute/retry/original_workload.h"
#include "execute/retry/pod_slots.h"
#include "execute/retry/workload_copy.h"
#include "kubernetes/object_facts.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

/// What may pass is waited for, and every step can be repeated.
StepOutcome outcomeOfError(const ApiError& error) {
  const bool mayPass = error.status == 0 || error.status == 409 || error.status == 429 || error.status >= 500;
  return {mayPass ? StepResult::kWaiting : StepResult::kFailed, error.message};
}

template <typename Answer>
StepOutcome outcomeOfCall(const ApiResult<Answer>& answer, Pass pass) {
  if (!answer) return outcomeOfError(answer.error());
  return {pass == Pass::kPerform ? StepResult::kDone : StepResult::kPlanned};
}

std::vector<std::string> nodesHeldBefore(const Lineage& lineage) {
  return lineage.failed && lineage.rung == 0 ? lineage.failed->nodes : std::vector<std::string>();
}

class WorkloadSteps {
 public:
  WorkloadSteps(const Cluster& cluster, const Json& data, ApiResource resource, Pass pass)
      : cluster_(cluster),
        data_(data),
        resource_(std::move(resource)),
        space_(textAt(data, "namespace")),
        pass_(pass) {}

  StepOutcome create() const {
    const auto known = cluster_.api.get(copyPlace());
    if (known)
      return isOurCopy(*known) ? StepOutcome{StepResult::kUnneeded, "it has been made already"}
                               : StepOutcome{StepResult::kRefused, "something else has that name"};
    if (!known.error().isAbsent()) return outcomeOfError(known.error());
    const auto original = findOriginalAgain();
    if (!original) return outcomeOfError(original.error());
    const Adaptation adaptation = adaptationOf(valueAt(data_, "adaptation"));
    const Lineage lineage = lineageOf(valueAt(data_, "lineage"));
    // Kueue starts a copy as soon as it exists.
    if (const std::string alive =
            adaptation.rung > 0 ? "" : whyStillAlive(cluster_, *original, nodesHeldBefore(lineage));
        !alive.empty())
      return {StepResult::kWaiting, alive};
    const auto rival = findRival(cluster_, *original);
    if (!rival) return outcomeOfError(rival.error());
    if (!rival->empty()) return {StepResult::kRefused, *rival + " has taken up its work"};
    const auto copy = copyWorkload(original->object(), admissionOf(cluster_, original->object()), adaptation, lineage,
                                   textAt(data_, "container"));
    if (!copy) return {StepResult::kRefused, copy.error().message};
    return outcomeOfCall(send({resource_, space_}, "create", "POST", copy->object), pass_);
  }

  StepOutcome withdraw() const {
    const auto original = findOriginalAgain();
    if (!original && !original.error().isAbsent()) return outcomeOfError(original.error());
    if (!original || original->objects.isRootGone || deletionOf(original->object()))
      return {StepResult::kUnneeded, "it is gone"};
    const Json& root = original->object();
    const std::string_view path = suspensionPathOf(root);
    if (!path.empty() && textAt(root, path) == "true") return {StepResult::kUnneeded, "it is suspended"};
    const auto scheduled = std::ranges::count_if(
        original->objects.pods, [](const PodRecord& record) { return !nodeOfPod(record.pod).empty(); });
    if (scheduled > integerAt(data_, "scheduled"))
      return pass_ == Pass::kPerform ? giveUpCopy("it has been scheduled meanwhile") : StepOutcome();
    const ApiPlace place{resource_, space_, objectName(root)};
    const JsonObject unchanged{{"uid", objectUid(root)},
                               {"resourceVersion", valueAt(root, "metadata.resourceVersion")}};
    if (path.empty() && pass_ != Pass::kPerform) return {};
    if (path.empty())
      return outcomeOfCall(send(place, "delete", "DELETE", JsonObject{{"preconditions", unchanged}}), pass_);
    Json patch = JsonObject{{"metadata", unchanged}};
    placeAt(patch, path) = true;
    return outcomeOfCall(send(place, "patch", "PATCH", patch), pass_);
  }

  StepOutcome start() const {
    const auto copy = cluster_.api.get(copyPlace());
    if (!copy && copy.error().isAbsent())
      return pass_ == Pass::kPreview ? StepOutcome()
                                     : StepOutcome{StepResult::kRefused, "somebody has deleted the copy"};
    if (!copy) return outcomeOfError(copy.error());
    if (!isOurCopy(*copy)) return {StepResult::kRefused, "something else has that name"};
    if (entryAt(*copy, "metadata.annotations", kAwaitsStart).empty())
      return {StepResult::kUnneeded, "it has been started already"};
    // A site may have Kueue manage even what names no queue.
    if (isManagedByKueue(*copy)) return {StepResult::kUnneeded, "Kueue starts it"};
    const auto original = findOriginalAgain();
    if (!original && !original.error().isAbsent()) return outcomeOfError(original.error());
    if (original && pass_ != Pass::kPreview) {
      if (auto obstacle = obstacleToStart(*original, *copy)) return std::move(*obstacle);
    }
    Json patch = JsonObject{
        {"metadata", JsonObject{{"uid", objectUid(*copy)}, {"annotations", JsonObject{{kAwaitsStart, nullptr}}}}}};
    if (const std::string_view path = suspensionPathOf(*copy); !path.empty()) {
      placeAt(patch, path) = false;
    } else {
      JsonArray gates;
      std::ranges::copy_if(itemsAt(*copy, "spec.schedulingGates"), std::back_inserter(gates),
                           [](const Json& gate) { return textAt(gate, "name") != kAwaitsStart; });
      placeAt(patch, "spec.schedulingGates") = std::move(gates);
    }
    return outcomeOfCall(send(copyPlace(), "patch", "PATCH", patch), pass_);
  }

  StepOutcome resize() const {
    const ApiPlace place{resource_, space_, textAt(data_, "claim")};
    const auto claim = cluster_.api.get(place);
    if (!claim) return outcomeOfError(claim.error());
    if (parseBytes(textAt(*claim, "spec.resources.requests.storage")) >=
        parseBytes(textAt(data_, "patch.spec.resources.requests.storage")))
      return {StepResult::kUnneeded, "it asks for that much already"};
    return outcomeOfCall(send(place, "patch", "PATCH", valueAt(data_, "patch")), pass_);
  }

 private:
  ApiPlace copyPlace() const { return {resource_, space_, textAt(data_, "copy")}; }
  bool isOurCopy(const Json& object) const {
    return entryAt(object, "metadata.annotations", kOriginalAnnotation) == textAt(data_, "original.uid");
  }

  ApiResult<OriginalWorkload> findOriginalAgain() const {
    auto original = findOriginal(cluster_, space_, resource_, textAt(data_, "original.name"));
    if (original && (objectUid(original->object()) != textAt(data_, "original.uid") ||
                     valueAt(original->object(), "spec").is_null()))
      return tl::unexpected(ApiError{404, "the original has been deleted"});
    return original;
  }

  /// The owner may have submitted it again while the copy waited.
  std::optional<StepOutcome> obstacleToStart(const OriginalWorkload& original, const Json& copy) const {
    if (std::string alive = whyPodsMayRun(cluster_, original, nodesHeldBefore(lineageOfWorkload(copy))); !alive.empty())
      return StepOutcome{StepResult::kWaiting, std::move(alive)};
    const auto rival = findRival(cluster_, original);
    if (!rival) return outcomeOfError(rival.error());
    if (rival->empty()) return std::nullopt;
    return pass_ == Pass::kPerform ? giveUpCopy(*rival + " has taken up its work") : StepOutcome();
  }

  StepOutcome giveUpCopy(const std::string& why) const {
    const auto removed = cluster_.api.remove(copyPlace(), {{"propagationPolicy", "Background"}});
    if (!removed && !removed.error().isAbsent()) return outcomeOfError(removed.error());
    return {StepResult::kRefused, why + ", so the copy is deleted"};
  }

  /// Until the step is performed, a dry run.
  ApiResult<HttpResponse> send(const ApiPlace& place, std::string_view verb, const std::string& method,
                               const Json& body) const {
    const Query query{{"fieldValidation", method == "DELETE" ? "" : "Strict"},
                      {"dryRun", pass_ == Pass::kPerform ? "" : "All"}};
    return cluster_.api.send(place, verb,
                             {.method = method,
                              .url = formatQuery(query),
                              .headers = {method == "PATCH" ? "Content-Type: application/merge-patch+json"
                                                            : "Content-Type: application/json"},
                              .body = packJson(body),
                              .timeout = {}});
  }

  const Cluster& cluster_;
  const Json& data_;
  ApiResource resource_;
  std::string space_;
  Pass pass_;
};

}  // namespace

StepOutcome takeWorkloadStep(const Step& step, Plan& /*plan*/, const Acting& acting, Pass pass) {
  if (acting.cluster == nullptr) return {StepResult::kFailed, "no cluster is in reach"};
  const auto resource = step.kind == StepKind::kResize
                            ? volumeClaimsResource()
                            : acting.cluster->discovery.resourceOf(valueAt(step.data, "original"));
  if (!resource)
    return {StepResult::kWaiting,
            fmt::format("the cluster does not serve the kind {}", textAt(step.data, "original.kind"))};
  const WorkloadSteps steps(*acting.cluster, step.data, *resource, pass);
  if (step.kind == StepKind::kCreate) return steps.create();
  if (step.kind == StepKind::kWithdraw) return steps.withdraw();
  return step.kind == StepKind::kStart ? steps.start() : steps.resize();
}

}  // namespace inquest
