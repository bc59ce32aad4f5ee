// Many agents of eight GPUs in one process, with the agent's own writer and sender, for bench/load.py.
#include <iostream>
#include <random>
#include <span>
#include <thread>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "os/machine.h"
#include "record/part_sender.h"
#include "store/recording/part_writer.h"

namespace inquest {
namespace {

using namespace std::chrono_literals;

constexpr Duration kReportEvery = 10s;
constexpr size_t kNodesOfJob = 5;

class SimulatedAgent {
 public:
  /// Its job's age is spread over ten minutes, so that chunks are sealed as often as in a real fleet.
  SimulatedAgent(size_t number, const std::string& url, const std::string& folder)
      : node_(fmt::format("node-{}", number)),
        random_(number),
        writer_(PartWriter::create(folder, startOf(number), currentTime() - random_() % 600 * 1s).value()),
        sender_(writer_.folder()),
        server_({.url = url, .token = "the-token-of-" + node_}, {}) {
    for (int index = 0; index < 8; ++index)
      devices_.push_back(
          {node_, {fmt::format("GPU-{:08}-{}", number, index), {}, index, "NVIDIA H100", "570.86.15"}, true});
    writer_.noteDevices(devices_, currentTime());
  }

  bool report(Instant now) {
    for (const Instant time : {now - kReportEvery / 2, now}) {
      for (const UsedDevice& gpu : devices_) {
        for (const char* metric : {"utilization", "memory", "memory_total", "temperature", "power", "clock",
                                   "throttled", "power_capped", "link_width", "process_memory"})
          writer_.addValue({fmt::format("gpu_{}", metric), Measures::kDevice, node_, gpu.device.uuid}, time,
                           50 + static_cast<double>(random_() % 50));
      }
      for (const char* metric :
           {"host_cpu", "host_load", "host_memory", "host_memory_total", "host_disk_read", "host_disk_write",
            "network_receive", "network_transmit", "infiniband_receive", "infiniband_transmit"})
        writer_.addValue({metric, Measures::kHost, node_}, time, static_cast<double>(random_()));
    }
    writer_.flush(now);
    return sender_.send(server_, {}).has_value();
  }

 private:
  JsonObject startOf(size_t number) const {
    const std::string job = std::to_string(1 + number / kNodesOfJob);
    return {{"run", "slurm-load-" + job}, {"writer", "agent"}, {"node", node_}, {"scheduler", "slurm"},
            {"cluster", "load"},          {"job", job},        {"user", "load"}};
  }

  std::string node_;
  std::mt19937 random_;
  PartWriter writer_;
  PartSender sender_;
  ServerClient server_;
  std::vector<UsedDevice> devices_;
};

/// Prints a line for each round: the reports that were taken, and the seconds that the round took.
void simulate(const std::string& url, const std::string& folder, size_t count, int64_t rounds) {
  constexpr size_t kThreads = 32;
  std::vector<std::unique_ptr<SimulatedAgent>> agents(count);
  for (size_t number = 0; number < count; ++number)
    agents[number] = std::make_unique<SimulatedAgent>(number, url, folder);
  for (int64_t round = 0; round < rounds; ++round) {
    const Instant start = currentTime();
    std::atomic<size_t> taken = 0;
    forEachInParallel(count, kThreads, [&](size_t number) {
      std::this_thread::sleep_until(start + kReportEvery * (number + 1) / count);
      taken += agents[number]->report(currentTime()) ? 1 : 0;
    });
    std::cout << taken << ' ' << std::chrono::duration<double>(currentTime() - start).count() << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace inquest

// NOLINTNEXTLINE(bugprone-exception-escape): a benchmark that cannot write should stop
int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<size_t>(argc));
  if (argc != 5) {
    std::cerr << "usage: simulate_agents URL FOLDER AGENTS ROUNDS\n";
    return 2;
  }
  inquest::simulate(arguments[1], arguments[2], static_cast<size_t>(inquest::parseInteger(arguments[3]).value_or(0)),
                    inquest::parseInteger(arguments[4]).value_or(0));
}
