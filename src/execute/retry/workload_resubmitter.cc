#include <fmt/format.h>

#include "base/quantity.h"
#include "base/text.h"
#include "execute/retry/cluster_room.h"
#include "execute/retry/pod_slots.h"
#include "execute/retry/resubmitter.h"
#include "execute/retry/workload_copy.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/volumes.h"
#include "os/machine.h"
#include "remedy/declaration.h"
#include "remedy/program.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

std::vector<MountedClaim> claimsOfSlot(const Cluster& cluster, const std::string& space, const PodSlot& slot) {
  std::vector<MountedClaim> claims;
  for (const Json& volume : slot.pod == nullptr ? std::span<const Json>() : itemsAt(*slot.pod, "spec.volumes")) {
    MountedClaim claim{textAt(volume, "name"), textAt(volume, "persistentVolumeClaim.claimName")};
    if (claim.claim.empty()) continue;
    for (const Json& mount : itemsAt(*slot.container, "volumeMounts")) {
      if (textAt(mount, "name") == claim.volume) claim.path = textAt(mount, "mountPath");
    }
    const Json stored = cluster.api.get({volumeClaimsResource(), space, claim.claim}).value_or(Json());
    // Until a resize is through, this stays the old size, so a second plan does not double it again.
    claim.bytes = parseBytes(textAt(stored, "status.capacity.storage"));
    claim.isExpandable = canClaimGrow(cluster.api, stored);
    claims.push_back(std::move(claim));
  }
  return claims;
}

/// What a copy does that its owner may not want.
void addCautions(const Json& root, Plan& plan) {
  const size_t before = plan.notes.size();
  if (textAt(ownerOf(root), "kind") == "CronJob")
    plan.notes.emplace_back("The copy is not its CronJob's, so the next scheduled Job may run beside it.");
  if (textAt(root, "kind") == "Job" && integerAt(root, "status.succeeded") > 0)
    plan.notes.emplace_back("The copy also repeats the completions that succeeded.");
  plan.needsPerson = plan.needsPerson || plan.notes.size() > before;
}

class WorkloadResubmitter final : public Resubmitter {
 public:
  WorkloadResubmitter(const Cluster& cluster, OriginalWorkload original)
      : cluster_(cluster), original_(std::move(original)) {}

  Result<void> describe(const ResubmitOptions& options) {
    Json root = original_.object();
    subject = {.target = targetOfWorkload(root),
               .space = objectSpace(root),
               .declaration = options.declaration,
               .lineage = lineageOfWorkload(root)};
    if (podSlotsOf(root, {}).empty())
      return failure(
          original_.objects.isRootGone
              ? subject.target + " has been deleted, and the cluster no longer has its spec"
              : fmt::format(
                    "{} is a kind that inquest cannot resubmit; it takes pods, Jobs, JobSets and Kubeflow's jobs",
                    subject.target));
    if (auto read = readDeclaration(root); !read) return read;
    const std::vector<PodSlot> workers = workerSlotsOf(root, container());
    if (workers.empty())
      return failure(fmt::format("{} has no container {}, which its declaration names", subject.target, container()));
    describeWorkers(workers);
    for (const PodSlot& slot : podSlotsOf(root, container())) {
      if (slot.container != nullptr && subject.declaration && subject.declaration->batchSize &&
          isGiven(slot.program(), *subject.declaration->batchSize))
        subject.program = slot.program();
    }
    subject.stillAlive = whyStillAlive(cluster_, original_, {});
    const auto rival = findRival(cluster_, original_);
    if (!rival && subject.stillAlive.empty())
      subject.stillAlive = "it is not known what else runs: " + rival.error().message;
    subject.successor = rival.value_or("");
    return {};
  }

  std::optional<WaitFacts> waitFacts() const override {
    return waitFactsOf(cluster_, original_, subject, currentTime());
  }
  std::string uid() const override { return objectUid(original_.object()); }
  std::vector<Json> pods() const override {
    std::vector<Json> pods;
    std::ranges::transform(original_.objects.pods, std::back_inserter(pods), &PodRecord::pod);
    return pods;
  }

  Result<void> addSteps(const Adaptation& adaptation, const Lineage& lineage, Plan& plan) const override {
    const Json& root = original_.object();
    const Json admission = admissionOf(cluster_, root);
    const auto copy = copyWorkload(root, admission, adaptation, lineage, container());
    if (!copy) return tl::unexpected(copy.error());
    if (auto reachable = checkPeersCanMeet(); !reachable) return reachable;
    plan.followUp = targetOfWorkload(copy->object);
    plan.changes.insert(plan.changes.end(), copy->changes.begin(), copy->changes.end());
    addCautions(root, plan);
    if (!adaptation.resizedClaim.empty()) addResize(adaptation, plan);
    const bool isPod = original_.resource.kind == "Pod";
    JsonObject data = stepData();
    data["adaptation"] = adaptationAsJson(adaptation);
    data["lineage"] = lineageAsJson(lineage);
    addStep(plan, StepKind::kCreate, plan.followUp,
            isPod ? "the copy, behind a scheduling gate" : "the copy, suspended", data, {});
    if (adaptation.rung > 0) {
      data = stepData();
      data["scheduled"] = std::ranges::count_if(original_.objects.pods,
                                                [](const PodRecord& record) { return !nodeOfPod(record.pod).empty(); });
      addStep(plan, StepKind::kWithdraw, subject.target, "so that the two never run at once", data,
              isPod ? Command{"delete", subject.target} : suspension(subject.target, true));
    }
    if (isManagedByKueue(root)) {
      plan.notes.emplace_back(admission.is_null() ? "Kueue starts the copy. Its Workload for the original could not be "
                                                    "read, so any selectors that it added are kept."
                                                  : "Kueue starts the copy.");
    } else {
      addStep(plan, StepKind::kStart, plan.followUp, "once the old attempt has surely ended", stepData(),
              isPod ? Command() : suspension(plan.followUp, false));
    }
    return {};
  }

 private:
  std::string container() const { return subject.declaration ? subject.declaration->container : ""; }

  Result<void> readDeclaration(Json& root) {
    std::string text = entryAt(root, "metadata.annotations", kDeclarationAnnotation);
    for (const PodSlot& slot : podSlotsOf(root, {})) {
      if (text.empty() && slot.pod != nullptr)
        text = entryAt(*slot.pod, "metadata.annotations", kDeclarationAnnotation);
    }
    if (text.empty() || subject.declaration) return {};
    return parseDeclaration(text, fmt::format("the annotation {} of {}", kDeclarationAnnotation, subject.target))
        .map([&](Declaration declared) { subject.declaration = std::move(declared); });
  }

  void describeWorkers(const std::vector<PodSlot>& workers) {
    const PodSlot& main = workers.back();
    subject.program = main.program();
    subject.workers = 0;
    for (const PodSlot& slot : workers) {
      subject.workers += slot.replicas;
      for (const std::string_view table : {"limits", "requests"}) {
        subject.memory = std::max(subject.memory, parseBytes(entryAt(slot.resources(), table, "memory")));
        subject.gpus =
            std::max(subject.gpus,
                     std::min<int64_t>(parseInteger(entryAt(slot.resources(), table, slot.gpuResource())).value_or(0),
                                       UINT16_MAX));
      }
    }
    subject.takesGpusByClaim = main.takesGpusByClaim();
    subject.claims = claimsOfSlot(cluster_, subject.space, main);
    if (main.pod == nullptr) return;
    subject.gpuType = askedGpuTypeOf(*main.pod).second;
    const bool ranOut = std::ranges::any_of(original_.objects.pods,
                                            [](const PodRecord& record) { return phaseOf(record.pod) == "Failed"; });
    if (ranOut && subject.memory) subject.mostMemory = mostMemoryFor(cluster_, *main.pod);
  }

  /// The pods of an indexed Job meet through a Service, which a copy's would not be part of.
  Result<void> checkPeersCanMeet() const {
    const std::string name = textAt(original_.object(), "spec.template.spec.subdomain");
    const Json service =
        name.empty() ? Json()
                     : cluster_.api.get({{"", "v1", "services", "Service"}, subject.space, name}).value_or(Json());
    if (entryAt(service, "spec.selector", "job-name").empty() &&
        entryAt(service, "spec.selector", "batch.kubernetes.io/job-name").empty())
      return {};
    return failure(
        fmt::format("the Service {} selects its pods by the Job's name, so a copy's pods would not find one another; "
                    "select them by a label of your own",
                    name));
  }

  JsonObject stepData() const {
    const Json& root = original_.object();
    return {{"original", referenceTo(root)},
            {"namespace", subject.space},
            {"copy", nameOfCopy(root)},
            {"container", container()}};
  }

  Command suspension(const std::string& target, bool isSuspended) const {
    Json patch;
    placeAt(patch, suspensionPathOf(original_.object())) = isSuspended;
    return {"patch", target, "--type=merge", "--patch=" + packJson(patch)};
  }

  void addResize(const Adaptation& adaptation, Plan& plan) const {
    const std::string target = "pvc/" + adaptation.resizedClaim;
    const auto claim = std::ranges::find(subject.claims, adaptation.resizedClaim, &MountedClaim::claim);
    Json patch;
    placeAt(patch, "spec.resources.requests.storage") = formatBytes(adaptation.resizedBytes);
    plan.changes.push_back({target, formatBytes(claim->bytes.value_or(0)), formatBytes(adaptation.resizedBytes)});
    addStep(plan, StepKind::kResize, target, "its class allows it",
            {{"namespace", subject.space}, {"claim", adaptation.resizedClaim}, {"patch", patch}},
            {"patch", target, "--type=merge", "--patch=" + packJson(patch)});
  }

  void addStep(Plan& plan, StepKind kind, const std::string& target, const std::string& why, const JsonObject& data,
               Command command) const {
    if (!command.empty()) command.insert(command.begin(), {"kubectl", "-n", subject.space});
    plan.steps.push_back({{.kind = kind,
                           .why = why,
                           .key = fmt::format("{}/{}", objectUid(original_.object()), nameOf(kind)),
                           .subject = target,
                           .data = data},
                          std::move(command)});
  }

  const Cluster& cluster_;
  OriginalWorkload original_;
};

}  // namespace

FoundResubmitter workloadResubmitter(const std::string& target, const std::string& space,
                                     const ResubmitOptions& options, const Acting& acting) {
  const std::string kind = target.substr(0, target.find('/'));
  const auto resource = acting.cluster == nullptr ? std::nullopt : acting.cluster->discovery.named(kind);
  if (!resource || !resource->isNamespaced || kind.size() + 1 >= target.size())
    return failure(fmt::format("'{}' names no workload; write KIND/NAME, slurm/JOBID or run/ID", target));
  auto original = findOriginal(*acting.cluster, space, *resource, target.substr(kind.size() + 1));
  if (!original) return failure(fmt::format("{}: {}", target, original.error().message));
  if (const std::string run = polyaxonTargetOf(original->object()); !run.empty()) {
    ResubmitOptions ofPods = options;
    ofPods.podSpace = objectSpace(original->object());
    return polyaxonResubmitter(run, ofPods, acting);
  }
  auto resubmitter = std::make_unique<WorkloadResubmitter>(*acting.cluster, std::move(*original));
  if (const auto described = resubmitter->describe(options); !described) return tl::unexpected(described.error());
  return resubmitter;
}

}  // namespace inquest
