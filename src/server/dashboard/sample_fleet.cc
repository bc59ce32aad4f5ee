#include "server/dashboard/sample_fleet.h"

#include <random>

#include <fmt/format.h>

#include "os/machine.h"
#include "report/history_report.h"

namespace inquest {
namespace {

constexpr size_t kSampleFleetSize = 56;
constexpr size_t kSampleLemon = 36;

std::string sampleFleetNode(size_t number) { return fmt::format("gpu-{}", 101 + number); }

NodeState sampleStateOf(size_t number, Instant now) {
  NodeState state{now - std::chrono::hours(3)};
  for (int index = 0; index < 8; ++index)
    state.devices.push_back({{fmt::format("GPU-5a3b1e00-0000-4000-8000-{:08}{:04}", number, index),
                              fmt::format("0000:{:02x}:00.0", 0x18 + 0x14 * index), index, "NVIDIA H100"}});
  if (number % 23 == 11) {
    state.devices[2].grade = Grade::kWarning;
    state.concerns.push_back({"throttling", Grade::kWarning, "GPU 2 is slowed by heat", state.devices[2].device.pci});
  }
  return state;
}

void endSampleAttempt(PastAttempt& attempt, size_t node, std::mt19937& random) {
  constexpr auto kBugs = std::to_array({Cause::kException, Cause::kGpuOom, Cause::kException, Cause::kHostOom});
  const auto luck = random() % 1000;
  const bool isDevices = luck < (node == kSampleLemon ? 300U : 2U);
  if (!isDevices && luck < 900) return;
  attempt.outcome = Ending::kFailed;
  attempt.symptom = isDevices ? Symptom::kDevice : Symptom::kApplication;
  attempt.cause = isDevices ? Cause::kDeviceError : kBugs.at(luck % kBugs.size());
  attempt.suspectNode = isDevices ? attempt.nodes.front() : "";
  attempt.unsavedShare = 0.3;
}

}  // namespace

void addSampleFleet(Site& site) {
  constexpr auto kTeams = std::to_array<std::string_view>({"language", "vision", "speech", "language", "research"});
  std::mt19937 random(1);  // every demo shows the same
  const Instant now = currentTime();
  site.store.transact([&] {
    for (size_t node = 0, runs = 0; node < kSampleFleetSize; ++node) {
      const std::string name = sampleFleetNode(node);
      const NodeState state = sampleStateOf(node, now);
      site.store.putObject({"NodeState", "node/" + name, name, "sample", state.time, stateAsJson(state)});
      for (Instant start = now - std::chrono::days(14); start < now - std::chrono::hours(9);) {
        const size_t recipe = random() % 20;
        PastAttempt attempt{.run = fmt::format("sample-{}", ++runs),
                            .recipe = fmt::format("{}-{}", kTeams.at(recipe % kTeams.size()), recipe),
                            .nodes = {name},
                            .start = start,
                            .end = start + std::chrono::minutes(30 + random() % 480),
                            .team = std::string(kTeams.at(recipe % kTeams.size())),
                            .gpus = 8,
                            .idleShare = recipe == 4 ? 0.5 : 0.02};
        endSampleAttempt(attempt, node, random);
        site.attempts.put(attempt);
        start = attempt.end + std::chrono::minutes(20);
      }
    }
  });
}

}  // namespace inquest
