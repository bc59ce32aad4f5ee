#include "execute/capacity/prover.h"

#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "diagnosis/kernel_standing.h"
#include "diagnosis/node_faults.h"
#include "investigate/site_rules.h"
#include "kubernetes/object_facts.h"
#include "remedy/attention.h"
#include "remedy/cluster_holds.h"

namespace inquest {
namespace {

JsonObject onlyMembers(const Json& object, std::initializer_list<std::string_view> keys) {
  JsonObject kept;
  for (const std::string_view key : keys) {
    if (const Json& value = valueAt(object, key); !value.is_null()) kept[key] = value;
  }
  return kept;
}

/// Which devices it holds, and what the kubelet says of them. Its messages and annotations are its user's words.
Json kubeletsPartOf(const Json& pod) {
  JsonObject status = onlyMembers(valueAt(pod, "status"), {"resourceClaimStatuses", "extendedResourceClaimStatus"});
  status["containerStatuses"] = jsonArray(itemsAt(pod, "status.containerStatuses"), [](const Json& container) {
    return onlyMembers(container, {"name", "allocatedResourcesStatus"});
  });
  return JsonObject{{"apiVersion", "v1"},
                    {"kind", "Pod"},
                    {"metadata", onlyMembers(valueAt(pod, "metadata"), {"name", "namespace", "uid"})},
                    {"spec", onlyMembers(valueAt(pod, "spec"), {"nodeName", "resourceClaims"})},
                    {"status", std::move(status)}};
}

BundledFile fileOfObjects(std::string source, JsonArray items) {
  return {.source = std::move(source),
          .text = formatJson(JsonObject{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(items)}}),
          .author = "scheduler",
          .isCollected = true};
}

/// Events are left out, since a namespace's user can make them; and so are Loki and Prometheus, which take anyone's
/// word.
std::optional<std::string> trustedTextOf(const BundledFile& file) {
  if (!file.isCollected || file.isCut) return std::nullopt;
  if (const auto parts = split(file.source, '/'); file.author == "node") {
    const bool isNodes =
        parts.size() == 4 && parts[0] == "nodes" && isOneOf(parts[2], {"agent", "probe", "daemons", "failing-daemons"});
    return isNodes ? std::optional(file.text) : std::nullopt;
  }
  if (file.author != "scheduler") return std::nullopt;
  if (isOneOf(file.source, {"nodes.json", "slices.json", "claims.json"})) return file.text;
  if (file.source == "pods.json")
    return fileOfObjects({}, jsonArray(itemsAt(parseJson(file.text), "items"), kubeletsPartOf)).text;
  if (file.source != kLookFile) return std::nullopt;
  const Json look = parseJson(file.text);
  JsonObject kept = onlyMembers(look, {"schema", "time", "daemons", "probes", "held_devices"});
  kept["run"] = onlyMembers(valueAt(look, "run"), {"namespace"});
  return formatJson(kept);
}

Json documentAmong(std::span<const BundledFile> artifacts, const std::string& source) {
  const auto file = std::ranges::find(artifacts, source, &BundledFile::source);
  return file == artifacts.end() || !trustedTextOf(*file) ? Json() : parseJson(file->text);
}

/// A driver gives up on a device for a program's Xid too, and may say which.
bool isBlamedOnProgram(const NodeFault& fault, const NodeEvidence& evidence) {
  const auto statesIt = [&](const NodeFault& other) {
    const bool isDriversWord = other.log->source == "slices.json" || other.seen->fields.contains("stands_for");
    return isDriversWord && other.rule->family == CodeFamily::kXid && domainOf(other.cause()) > Domain::kPlatform &&
           other.who.node == fault.who.node && isSameHardware(other.device, fault.device);
  };
  return fault.cause() == Cause::kGpuUnhealthy && fault.kind == Kind::kVague &&
         (std::ranges::any_of(evidence.faults, statesIt) || std::ranges::any_of(evidence.warnings, statesIt));
}

bool isBeyondAnyProgram(const NodeFault& fault, std::span<const BundledFile> artifacts) {
  if (fault.beforeReboot || fault.who.node.empty()) return false;
  const std::string& source = fault.log->source;
  // An agent speaks only for its own node.
  if (source.starts_with("nodes/") && !source.starts_with("nodes/" + fault.who.node + "/")) return false;
  if (source.ends_with(kKernelFile)) {
    const std::string folder = source.substr(0, source.rfind('/') + 1);
    return condemnsNode(fault) && !wasCured(fault, documentAmong(artifacts, folder + std::string(kSnapshotFile)));
  }
  switch (fault.cause()) {
    // Kubernetes keeps work off such a node itself, and a program can make one fall silent.
    case Cause::kNodeLost: return false;
    case Cause::kDriverMismatch:
    case Cause::kDriverMissing:
    case Cause::kFabricManager:
    case Cause::kContainerRuntime:
    case Cause::kDevicePlugin:
      if (fault.rule->id.ends_with("_pod_down"))
        return !containsAny(fault.seen->text, {"still starting", "not ready", "ContainerCreating"});
      return fault.needsRepair() || isOneOf(fault.rule->id, {"probe.gpu_container", "check.no_fabric_manager"});
    default: return domainOf(fault.cause()) == Domain::kHardware && fault.needsRepair();
  }
}

/// A pod's status has no time for it, but the server notes when it changed.
std::optional<Instant> whenUnhealthy(const NodeFault& fault, const std::vector<HeldDevice>& held, const Json& look) {
  std::optional<Instant> latest;
  for (const HeldDevice& device : held) {
    if (device.report == nullptr || !isSameHardware(device.device, fault.device)) continue;
    for (const Json& change : itemsAt(look, "health_changes")) {
      if (textAt(change, "device") == device.report->id && textAt(change, "health") == "Unhealthy")
        latest = std::max(latest, instantAt(change, "time"));
    }
  }
  return latest;
}

Fault faultOfRule(const Rule& rule, const std::string& node, const Device& device) {
  const auto parts = split(rule.id, '.');
  const bool isXid = parts.size() > 1 && parts[0] == "xid" && parseInteger(parts[1]);
  return {.node = node,
          .device = rule.cause <= Cause::kGpuUnhealthy && rule.family != CodeFamily::kSxid ? device : Device(),
          .cause = rule.cause,
          .remedy = rule.remedy.value_or(domainOf(rule.cause) == Domain::kHardware ? Remedy::kReset : Remedy::kNone),
          .rule = rule.id,
          .summary = isXid ? fmt::format("{} (Xid {})", rule.title, parts[1]) : rule.title};
}

std::string machineIn(const std::string& node, const Json& nodes, const Json& slices) {
  for (const Json& object : itemsAt(nodes, "items")) {
    if (objectName(object) == node) return objectUid(object);
  }
  for (const Json& slice : itemsAt(slices, "items")) {
    const Json& owner = ownerOf(slice);
    if (textAt(owner, "kind") == "Node" && textAt(owner, "name") == node) return textAt(owner, "uid");
  }
  return {};
}

std::vector<const Log*> pointersTo(const std::vector<Log>& logs) {
  std::vector<const Log*> pointers;
  pointers.reserve(logs.size());
  for (const Log& log : logs) pointers.push_back(&log);
  return pointers;
}

}  // namespace

Result<std::unique_ptr<Prover>> Prover::make(const Settings& settings) {
  return loadRules(settings.rules).map([](RuleBook rules) { return std::make_unique<Prover>(std::move(rules)); });
}

std::vector<Fault> Prover::faultsIn(std::span<const BundledFile> artifacts, Instant now) const {
  Evidence evidence;
  for (const BundledFile& file : artifacts) {
    if (auto text = trustedTextOf(file))
      reader_.read({file.source, std::make_unique<MemoryStream>(std::move(*text))}, evidence);
  }
  const std::vector<const Log*> logs = pointersTo(evidence.logs);
  RunRecords pods;
  for (const RunRecords& run : groupRecords(logs)) std::ranges::copy(run.members, std::back_inserter(pods.members));
  const Inventory inventory(logs);
  Clocks clocks({now}, logs);
  const std::vector<HeldDevice> held = devicesOfPods(pods, logs, inventory, rules_);
  const NodeEvidence shown = readNodeEvidence(logs, held, inventory, rules_, clocks);
  const Json look = documentAmong(artifacts, std::string(kLookFile));
  const Json nodes = documentAmong(artifacts, "nodes.json");
  const Json slices = documentAmong(artifacts, "slices.json");

  std::vector<Fault> faults;
  const auto add = [&](Fault fault) {
    if (fault.device.known()) fault.device = inventory.complete({fault.node, fault.device}).device;
    fault.nodeUid = machineIn(fault.node, nodes, slices);
    const auto isKnown = [&](const Fault& other) {
      return other.node == fault.node && isSameHardware(other.device, fault.device);
    };
    if (std::ranges::none_of(faults, isKnown)) faults.push_back(std::move(fault));
  };
  for (const NodeFault& seen : shown.faults) {
    if (!isBeyondAnyProgram(seen, artifacts) || isBlamedOnProgram(seen, shown)) continue;
    Fault fault = faultOfRule(*seen.rule, seen.who.node, seen.device);
    fault.time = seen.isRunsOwn ? whenUnhealthy(seen, held, look) : seen.time;
    add(std::move(fault));
  }
  for (const Json& node : itemsAt(nodes, "items")) {
    if (auto fault = faultOfCondition(node)) add(std::move(*fault));
  }
  dropUnnamedRepeats(faults);
  return faults;
}

std::vector<Fault> Prover::faultsInSlices(std::span<const Json> slices, Instant now) const {
  return faultsIn(std::array{fileOfObjects("slices.json", JsonArray(slices.begin(), slices.end()))}, now);
}

std::optional<Fault> Prover::faultOfCondition(const Json& node) const {
  const Json& condition = conditionOf(node, "InquestFault");
  if (textAt(condition, "status") != "True") return std::nullopt;
  // The agent writes a rule's title, and then the device if there is one.
  const std::string message = textAt(condition, "message");
  const std::string place = message.substr(message.rfind(' ') + 1);
  const Device device{place.starts_with("GPU-") ? place : "", canonicalPci(place)};
  for (const Rule& rule : rules_.rules()) {
    if (rule.log == LogType::kJob || rule.kind == Kind::kHint || domainOf(rule.cause) > Domain::kPlatform ||
        message != (device.known() ? rule.title + " on " + place : rule.title))
      continue;
    Fault fault = faultOfRule(rule, objectName(node), device);
    fault.summary = rule.title;
    fault.nodeUid = objectUid(node);
    fault.time = instantAt(condition, "lastTransitionTime");
    return fault;
  }
  return std::nullopt;
}

std::vector<Device> Prover::devicesIn(std::span<const Json> slices) const {
  Evidence evidence;
  const BundledFile file = fileOfObjects("slices.json", JsonArray(slices.begin(), slices.end()));
  if (!slices.empty()) reader_.read({file.source, std::make_unique<MemoryStream>(file.text)}, evidence);
  std::map<std::pair<std::string, std::string>, int64_t> newest;
  for (const Json& slice : slices) {
    int64_t& generation = newest[{textAt(slice, "spec.driver"), textAt(slice, "spec.pool.name")}];
    generation = std::max(generation, integerAt(slice, "spec.pool.generation").value_or(0));
  }
  std::vector<Device> devices;
  for (const Log& log : evidence.logs) {
    for (const DeviceSighting& sighting : log.devices) {
      const DraName name = sighting.device.dra.value_or(DraName());
      const DraDriver* driver = rules_.draDriver(name.driver);
      if (sighting.generation == newest[{name.driver, name.pool}] && (driver == nullptr || driver->accelerators))
        devices.push_back(sighting.device);
    }
  }
  return devices;
}

Fault faultOfCheck(const CheckResult& result, const std::string& node, Scheduler scheduler) {
  const Cause cause = result.cause.value_or(Cause::kNodeConfig);
  // On Slurm it becomes the drain's reason, which must read as the hook's would.
  const bool isSlurms = scheduler == Scheduler::kSlurm;
  return {.scheduler = scheduler,
          .node = node,
          .device = cause <= Cause::kGpuUnhealthy && !result.rule.starts_with("sxid.") ? result.device : Device(),
          .cause = cause,
          .remedy = result.remedy,
          .rule = result.rule,
          .summary = isSlurms ? reasonFor(result).substr(kReasonPrefix.size() + 1) : result.summary,
          .time = result.time};
}

}  // namespace inquest
