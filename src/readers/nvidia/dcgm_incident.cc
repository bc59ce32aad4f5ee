#include "readers/nvidia/dcgm_incident.h"

#include <map>
#include <set>
#include <span>

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/text.h"
#include "readers/nvidia/gpu_state.h"
#include "readers/nvidia/tool_text.h"

namespace inquest::nvidia {
namespace {

struct DcgmMeaning {
  /// Any of these, in the form of `unspaced`, divided by '|'.
  std::string_view phrases;
  std::string_view rule;
  /// If only a warning is not enough for `rule`.
  bool needsFailure = false;
};

// The first that fits wins.
constexpr auto kDcgmMeanings = std::to_array<DcgmMeaning>({
    {"fallenoffthebus|gpuislost", "nvidia.lost"},
    {"remappingfailed|rowremapfail|rowremappingfailure", "nvidia.remap_failed"},
    {"remappingsarepending|pendingrowremap|remapispending", "nvidia.remap_pending"},
    {"pendingretiredpage|pendingpageretirement", "nvidia.retirement_pending"},
    {"sramthreshold", "nvidia.sram_threshold", true},
    // `dcgmi health` joins all messages about the memory into one, where wear must not hide this.
    {"volatiledouble-bit", "nvidia.uncorrectable_ecc"},
    {"rowswereremapped|retiredpages|single-bit|ecc_sbe|ecc_dbe_agg", "nvidia.memory_wear"},
    {"double-bit|ecc_dbe|uncorrectableecc", "nvidia.uncorrectable_ecc"},
    {"faultymemory|memorymismatch|miscompare", "dcgm.memory_test", true},
    {"(node_reboot)", "nvidia.needs_reboot", true},
    {"requiresareset|reducedcapacityduetoafault", "nvidia.needs_reset", true},
    {"(drain_p2p)", "nvidia.fabric_degraded"},
    {"persistencemode|denylist|graphicscontexts|environmentvariable|couldnotbeaccessed|cannotopenlibrary|permission|"
     "skipp|notcurrentlyactive|inapendingstate|enforcedpowerlimit|imex|allocate|outofmemory|numberofdevices|migconfig|"
     "nvmltooold",
     "dcgm.configuration"},
    {"fabricmanager|systemnotyetinitialized", "nvidia.fabric_not_ready", true},
    {"power_brake|powerbrake", "nvidia.power_brake"},
    {"thermalviolation|thermal_slowdown|maximumallowedtemperature", "dcgm.thermal"},
    {"powerviolation|clocksarebeingthrottled|clocksevent", "nvidia.clocks_lowered"},
    {"nonfatal|non-fatal|powerusage", "dcgm.warning"},
    {"stresslevel|requiredbandwidth|onlyachieved|allowedlatency|desiredpower|belowthethreshold|runningatpcilink",
     "dcgm.below_target"},
    {"iscurrentlydown|nvlinksareup", "nvidia.nvlink_down"},
    {"nvlinkerror|nvlink_|fatalerrorsonnvswitch|fatalnvswitch|peer-to-peertest|pciereplay|pcie_replay|"
     "effectiveber|symbolber",
     "dcgm.link", true},
    {"corruptinforom", "dcgm.failed", true},
    {"errorusing|errorcalling|apicall|internalerror|couldnot|unableto|cannot|aborted", "dcgm.configuration"},
});

/// In lower case and without blanks, since tables wrap in the middle of words.
std::string unspaced(std::string_view text) {
  std::string joined = lowerCased(text);
  std::erase_if(joined, isBlank);
  return joined;
}

/// For an incident whose words say nothing known.
std::string_view ruleOfCheck(const Incident& incident) {
  constexpr int64_t kIsolate = 2;
  constexpr int64_t kReset = 6;
  const std::string check = unspaced(incident.check);
  const bool isGrave = incident.severity == kIsolate || incident.severity == kReset;
  if (!isGrave && containsAny(check, {"denylist", "blacklist", "library", "permissions", "persistence", "environment",
                                      "graphics", "software"}))
    return "dcgm.configuration";
  if (!isFailStatus(incident.status)) return "dcgm.warning";
  if (isGrave || equalsIgnoringCase(incident.status, "failure")) return "dcgm.failed";
  if (containsAny(check, {"stress", "bandwidth", "targeted", "smperf"})) return "dcgm.below_target";
  if (!incident.message.empty()) return "dcgm.warning";
  if (contains(check, "retirement")) return "dcgm.memory_test";
  // What fails on every GPU at once, with no reason given, is more often the setup.
  if (!incident.gpu) return "dcgm.warning";
  return contains(check, "mem") ? "dcgm.memory_test" : "dcgm.failed";
}

std::string_view ruleOfIncident(const Incident& incident) {
  constexpr int64_t kConfiguration = 5;
  const std::string message = unspaced(incident.message);
  for (const DcgmMeaning& meaning : kDcgmMeanings) {
    const auto isSaid = [&](std::string_view phrase) { return contains(message, phrase); };
    if (std::ranges::none_of(split(meaning.phrases, '|'), isSaid)) continue;
    if (incident.severity == kConfiguration && meaning.rule != "nvidia.fabric_not_ready") break;
    return meaning.needsFailure && !isFailStatus(incident.status) ? "dcgm.warning" : meaning.rule;
  }
  return incident.severity == kConfiguration ? "dcgm.configuration" : ruleOfCheck(incident);
}

/// `dcgmi health` joins a system's messages, so a harmless Xid may stand before a grave one.
std::vector<uint32_t> xidsOfMessage(std::string_view message) {
  constexpr size_t kMostXids = 32;
  const std::string text = lowerCased(message);
  std::vector<uint32_t> xids;
  for (size_t at = text.find("xid", 1); at != std::string::npos && xids.size() < kMostXids;
       at = text.find("xid", at + 1)) {
    Cursor cursor(std::string_view(text).substr(at + 3));
    cursor.skipBlanks();
    const int code = indexOf(cursor.takeWhile(isDigit)).value_or(0);
    if (code > 0 && (text[at - 1] == ' ' || text[at - 1] == '(')) xids.push_back(static_cast<uint32_t>(code));
  }
  return xids;
}

/// A system's other messages come before those of its Xids.
std::optional<Incident> partBeforeXids(Incident incident) {
  const size_t first = incident.message.find("Detected XID ");
  if (first == std::string::npos) return std::nullopt;
  incident.message.resize(first);
  if (!xidsOfMessage(incident.message).empty() ||
      !(incident.message.ends_with(", ") || incident.message.ends_with(". ")))
    return std::nullopt;
  incident.message.resize(first - 2);
  return incident;
}

using IncidentGpu = std::pair<std::string, std::optional<int>>;

/// DCGM reports every link of a card without a bridge as down, and does not say that it is a card.
std::set<IncidentGpu> perhapsUnbridged(const std::vector<Incident>& incidents) {
  std::map<IncidentGpu, std::string> said;
  for (const Incident& incident : incidents) said[{incident.node, incident.gpu}] += unspaced(incident.message);
  std::set<IncidentGpu> gpus;
  for (const auto& [gpu, text] : said) {
    if (contains(text, "link0iscurrentlydown") && contains(text, "link1iscurrentlydown")) gpus.insert(gpu);
  }
  return gpus;
}

}  // namespace

bool isFailStatus(std::string_view status) { return equalsIgnoringCase(status.substr(0, 4), "fail"); }
bool isWarnStatus(std::string_view status) { return equalsIgnoringCase(status.substr(0, 4), "warn"); }

bool reportIncidents(std::vector<Incident> incidents, Notes& notes) {
  for (Incident& incident : incidents) {
    incident.message = singleSpaced(incident.message);
    if (!incident.gpu) incident.gpu = numberAfter(incident.message, "GPU");
  }
  const auto unbridged = perhapsUnbridged(incidents);
  const auto& noted = notes.log().ofNode;
  const size_t before = noted.size();
  std::set<std::tuple<IncidentGpu, std::string_view, uint32_t>> reported;
  const auto report = [&](const Incident& incident, uint32_t xid) {
    const IncidentGpu gpu{incident.node, incident.gpu};
    std::string_view rule = xid == 0 ? ruleOfIncident(incident) : "";
    if (rule == "nvidia.nvlink_down" && unbridged.contains(gpu)) rule = "nvidia.nvlink_inactive";
    if (!reported.emplace(gpu, rule, xid).second) return;
    Device device;
    device.index = incident.gpu;
    Statement statement{incident.line,
                        fmt::format("{}{}: {}{}{}", captionOf(device), incident.check, incident.status,
                                    incident.message.empty() ? "" : ": ", incident.message),
                        {},
                        incident.node};
    if (xid != 0) {
      notes.addXid(xid, std::move(statement), std::move(device));
    } else {
      notes.addFault(rule, std::move(statement), std::move(device));
    }
  };
  for (const Incident& incident : incidents) {
    const std::vector<uint32_t> xids = xidsOfMessage(incident.message);
    if (xids.empty()) report(incident, 0);
    if (const auto earlier = partBeforeXids(incident)) report(*earlier, 0);
    for (const uint32_t xid : xids) report(incident, xid);
  }
  return std::ranges::any_of(std::span(noted).subspan(before),
                             [](const Observation& seen) { return seen.rule->id != "dcgm.configuration"; });
}

}  // namespace inquest::nvidia
