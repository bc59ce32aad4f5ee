#include "execute/ticket_facts.h"

#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "investigate/server_access.h"
#include "os/machine.h"
#include "os/settings_file.h"
#include "readers/snapshot/snapshot.h"
#include "report/phrases.h"
#include "rules/xid_line.h"
#include "store/history.h"

namespace inquest {
namespace {

constexpr auto kTicketReadings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"error", "The driver says"},
    {"recovery_action", "Recovery action"},
    {"ecc_uncorrected", "Uncorrected ECC errors since the driver loaded"},
    {"remap_pending", "Row remapping pending"},
    {"remap_failed", "Row remapping failed"},
    {"sram_threshold_exceeded", "SRAM error threshold exceeded"},
    {"retired_pages", "Retired pages"},
});

class TicketFacts {
 public:
  TicketFacts(const Verdict& verdict, const Report& report)
      : report_(report),
        node_(verdict.node),
        namesNode_(fmt::format(R"((?:^|[^[:alnum:]]){}(?:[^[:alnum:]]|$))", RE2::QuoteMeta(node_))),
        ticket_{currentTime(), verdict.cause, verdict.title, verdict.confidence, verdict.time, verdict.device} {}

  /// Equal servers share PCI addresses, so only what is known to be of this node counts. A job can print anything.
  void addFile(const BundledFile& file) {
    if (file.author == "job") return;
    if (baseName(file.source).ends_with(kSnapshotFile)) addSnapshot(parseJson(file.text));
    const bool isOfNode = RE2::PartialMatch(file.source, namesNode_);
    uint64_t number = 0;
    for (const std::string_view line : split(file.text, '\n')) {
      ++number;
      if (contains(line, "Xid (") && (isOfNode || RE2::PartialMatch(line, namesNode_)))
        addXid(line, timeOfLine(line, {file.source, number}), 1);
    }
  }

  void addAgentHistory(const History& history) {
    for (const Episode& episode : history.episodes) {
      addXid(episode.text, episode.first, 1);
      if (episode.count > 1) addXid(episode.text, episode.last, episode.count);
    }
    std::optional<Grade> last;
    for (const NodeState& state : history.states) {
      for (const DeviceState& seen : state.devices) {
        if (!isOurDevice(seen.device) || std::exchange(last, seen.grade) == seen.grade) continue;
        ticket_.history.push_back({state.time, fmt::format("The node's agent grades it: {}", nameOf(seen.grade))});
      }
    }
    if (history.states.empty())
      ticket_.unknowns.emplace_back("Its state before the fault: no history of the node's agent was at hand.");
  }

  /// Reasons and actors are left out, since people write them.
  void addJournal(const std::vector<JournalEntry>& journal) {
    for (const JournalEntry& entry : journal) {
      if (entry.result == StepResult::kDone && enumNamed<StepKind>(entry.action))
        ticket_.history.push_back({entry.time, "Done on its node: " + entry.action});
    }
  }

  void addRecordedRuns(const Settings& settings) {
    constexpr size_t kMostRuns = 500;
    const std::string& uuid = ticket_.device.uuid;
    const auto runs = settings.server.url.empty() || uuid.empty()
                          ? failure("")
                          : serverFor(settings).listRuns({{"device", uuid}}, kMostRuns);
    if (!runs) {
      ticket_.unknowns.emplace_back("How earlier runs on it ended: no server's record of it could be read.");
      return;
    }
    for (const Json& run : *runs) {
      const auto cause = enumNamed<Cause>(textAt(run, "verdict.cause"));
      if (!cause || domainOf(*cause) != Domain::kHardware || textAt(run, "verdict.device.uuid") != uuid) continue;
      ticket_.history.push_back({instantAt(run, "end"), "A run failed by its fault: " + qualifiedName(*cause)});
    }
    ticket_.history.push_back({ticket_.written, fmt::format("It has had {} on record", counted(runs->size(), "run"))});
  }

  VendorTicket take() {
    if (!ticket_.device.known()) {
      ticket_.unknowns.emplace_back("Which device is at fault: the evidence names only the node.");
    } else if (ticket_.serial.empty()) {
      ticket_.unknowns.emplace_back(
          "The serial number: the driver did not give it. The board's label or the machine's controller has it.");
    }
    if (ticket_.confidence != Confidence::kConfirmed)
      ticket_.unknowns.emplace_back("Whether it is the hardware for certain: no second source confirms it.");
    return std::move(ticket_);
  }

 private:
  /// Another GPU may have had its address since, or before.
  bool isOurDevice(const Device& other) const {
    const Device& ours = ticket_.device;
    if (!ours.uuid.empty() && !other.uuid.empty()) return other.uuid == ours.uuid || other.uuid == ours.parentUuid;
    return !ours.pci.empty() && other.pci == ours.pci;
  }

  void addSnapshot(const Json& snapshot) {
    if (textAt(snapshot, "node") != node_) return;
    std::vector<const Json*> gpus = gpusInSnapshot(snapshot);
    for (const Json& gpu : itemsAt(snapshot, "silent_gpus")) gpus.push_back(&gpu);
    for (const Json* gpu : gpus) {
      Device device = deviceOfSnapshot(*gpu);
      if (!isOurDevice(device)) continue;
      device.driverVersion = textAt(snapshot, "nvidia.driver_version");
      ticket_.device.fillFrom(device);
      if (ticket_.serial.empty()) ticket_.serial = textAt(*gpu, "serial");
      if (!ticket_.readings.empty()) continue;
      for (const auto& [key, name] : kTicketReadings) {
        if (!textAt(*gpu, key).empty()) ticket_.readings.emplace_back(name, textAt(*gpu, key));
      }
    }
  }

  std::optional<Instant> timeOfLine(std::string_view line, const Citation& at) const {
    if (const auto time = instantAt(Json(line.substr(0, line.find(' '))), "")) return time;
    const auto entry = std::ranges::find_if(report_.timeline, [&](const TimelineEntry& other) {
      return other.at.source == at.source && other.at.line == at.line;
    });
    return entry == report_.timeline.end() ? std::nullopt : entry->time;
  }

  /// The name of the process, which is a user's, is dropped.
  void addXid(std::string_view line, std::optional<Instant> time, uint64_t count) {
    const size_t at = line.find(contains(line, "SXid (") ? "SXid (" : "Xid (");
    const auto xid = parseXidLine(line.substr(std::min(at, line.size())));
    if (!xid) return;
    const std::string pci = canonicalPci(xid->pci);
    if (ticket_.device.known() && pci != ticket_.device.pci) return;
    // One line comes from several sources, whose clocks for it differ by up to a second.
    const auto second = std::chrono::system_clock::to_time_t(time.value_or(Instant()));
    const std::string text =
        fmt::format("{} {} on {}: {}", xid->family == CodeFamily::kSxid ? "SXid" : "Xid", xid->code, pci, xid->detail);
    if (count == 1 &&
        (seen_.contains({text, second - 1}) || seen_.contains({text, second}) || seen_.contains({text, second + 1})))
      return;
    seen_.emplace(text, second);
    ticket_.xids.push_back({time, count == 1 ? text : fmt::format("{} (the last of {})", text, count)});
  }

  const Report& report_;
  std::string node_;
  RE2 namesNode_;
  VendorTicket ticket_;
  std::set<std::pair<std::string, int64_t>> seen_;
};

}  // namespace

VendorTicket ticketFor(const Verdict& verdict, const Report& report, const Bundle& evidence, const Settings& settings) {
  const NodeStore store(settings, verdict.node);
  const bool hasStore = isNodeName(verdict.node);
  std::vector<BundledFile> latest;
  for (const CollectedFile& file :
       hasStore ? store.kept(kLatestLook).value_or(NodeFiles()).files : std::vector<CollectedFile>())
    latest.push_back({verdict.node + "/" + file.source, file.text, "node"});

  TicketFacts facts(verdict, report);
  // Snapshots first: a verdict may have only a UUID, and kernel lines only an address.
  for (const bool wantsSnapshots : {true, false}) {
    for (const std::vector<BundledFile>* files : {&evidence.artifacts, &std::as_const(latest)}) {
      for (const BundledFile& file : *files) {
        if (file.source.ends_with(kSnapshotFile) == wantsSnapshots) facts.addFile(file);
      }
    }
  }
  facts.addAgentHistory(hasStore ? HistoryFile(store, settings.agent).read() : History());
  if (hasStore) facts.addJournal(store.wholeJournal());
  facts.addRecordedRuns(settings);
  return facts.take();
}

}  // namespace inquest
