#include "node/usage/host_meter.h"

#include <charconv>

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/words.h"

namespace inquest {
namespace {

/// Bytes so far.
struct Traffic {
  CounterValues in;
  CounterValues out;

  void add(std::string_view name, std::optional<double> inward, std::optional<double> outward, double unit) {
    if (!inward || !outward) return;
    in.emplace(name, *inward * unit);
    out.emplace(name, *outward * unit);
  }
  void drop(const std::string& name) {
    in.erase(name);
    out.erase(name);
  }
};

/// "sda1" of "sda", and "nvme0n1p1" of "nvme0n1".
bool isPartitionOf(std::string_view name, std::string_view disk) {
  Cursor cursor(name);
  return !disk.empty() && cursor.take(disk) && (!isDigit(disk.back()) || cursor.take('p')) &&
         !cursor.takeWhile(isDigit).empty() && cursor.atEnd();
}

/// "nvme0n1" for its path "nvme0c3n1"; empty for any other name.
std::string namespaceOfNvmePath(std::string_view name) {
  Cursor cursor(name);
  int subsystem = 0;
  int controller = 0;
  if (!cursor.take("nvme") || !cursor.takeNumber(subsystem) || !cursor.take('c') || !cursor.takeNumber(controller))
    return {};
  return fmt::format("nvme{}{}", subsystem, cursor.rest());
}

Traffic diskTraffic(const SystemTree& tree) {
  constexpr double kSector = 512;
  Traffic traffic;
  std::vector<std::string> behindPaths;
  const std::string table = tree.wholeText("/proc/diskstats");
  std::string_view disk;
  for (const std::string_view line : split(table, '\n')) {
    const auto words = wordsOf(line);
    // A disk's partitions follow it.
    if (words.size() < 10 || isPartitionOf(words[2], disk)) continue;
    disk = words[2];
    if (startsWithAny(disk, {"loop", "ram", "zram", "dm-", "md", "bcache", "drbd"})) continue;
    traffic.add(disk, parseCount(words[5]), parseCount(words[9]), kSector);
    behindPaths.push_back(namespaceOfNvmePath(disk));
  }
  for (const std::string& name : behindPaths) traffic.drop(name);
  return traffic;
}

Traffic networkTraffic(const SystemTree& tree) {
  // /proc/net is the reader's own, which for the agent's pod is not the host's.
  std::string table = tree.wholeText("/proc/1/net/dev");
  if (table.empty()) table = tree.wholeText("/proc/net/dev");
  Traffic adapters;
  Traffic others;
  for (const std::string_view line : split(table, '\n')) {
    const size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) continue;
    const std::string_view name = trim(line.substr(0, colon));
    const auto words = wordsOf(line.substr(colon + 1));
    if (words.size() < 9 || name == "lo") continue;
    const auto has = [&](std::string_view file) { return tree.has(fmt::format("/sys/class/net/{}/{}", name, file)); };
    if (has("device")) {
      // Azure's virtual function is counted again by the adapter that it serves.
      if (!has("master/device")) adapters.add(name, parseCount(words[0]), parseCount(words[8]), 1);
    } else if (!contains(name, ".") && !has("bridge") && !has("bonding") &&
               !startsWithAny(name, {"veth", "br", "bond", "docker", "virbr", "cni", "cali", "cilium", "lxc", "gke",
                                     "flannel", "vxlan", "tun", "tap"})) {
      others.add(name, parseCount(words[0]), parseCount(words[8]), 1);
    }
  }
  // A container sees no adapter, only its end of a virtual pair.
  return adapters.in.empty() ? others : adapters;
}

/// Nothing on a host without such ports.
std::optional<Traffic> infinibandTraffic(const SystemTree& tree) {
  constexpr double kWord = 4;
  std::optional<Traffic> traffic;
  for (const std::string& adapter : tree.names("/sys/class/infiniband")) {
    const std::string ports = fmt::format("/sys/class/infiniband/{}/ports", adapter);
    for (const std::string& number : tree.names(ports)) {
      const std::string port = fmt::format("{}/{}/", ports, number);
      const auto count = [&](const char* file) { return parseCount(tree.text(port + file)); };
      if (!traffic) traffic.emplace();
      traffic->add(port, count("counters/port_rcv_data"), count("counters/port_xmit_data"), kWord);
      // AWS's EFA has only these.
      if (!traffic->in.contains(port))
        traffic->add(port, count("hw_counters/rx_bytes"), count("hw_counters/tx_bytes"), 1);
    }
  }
  return traffic;
}

void readHostMemory(const SystemTree& tree, Gauges& gauges) {
  constexpr double kKilobyte = 1024;
  const std::string table = tree.text("/proc/meminfo");
  const auto total = numberOfLine(table, "MemTotal:");
  const auto available = numberOfLine(table, "MemAvailable:");
  gauges["host_memory"] = gauges["host_memory_total"] = failure("/proc/meminfo does not give it");
  if (total) gauges["host_memory_total"] = *total * kKilobyte;
  if (total && available) gauges["host_memory"] = std::max(*total - *available, 0.0) * kKilobyte;
}

Result<double> loadAverage(const SystemTree& tree) {
  const std::string text = tree.text("/proc/loadavg");
  double load = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), load).ec == std::errc()) return load;
  return failure("/proc/loadavg cannot be read");
}

}  // namespace

void HostMeter::readCpu(const SystemTree& tree, Instant now, Gauges& gauges) {
  const std::string table = tree.text("/proc/stat");
  // user, nice, system, idle, iowait, irq, softirq, steal. The guests' times that follow are part of the first two.
  const auto words = wordsOf(valueOfLine(table, "cpu "));
  if (words.size() < 4) {
    gauges["host_cpu"] = failure("/proc/stat does not give it");
    return;
  }
  double busyTicks = 0;
  double idleTicks = 0;
  for (size_t index = 0; index < std::min<size_t>(words.size(), 8); ++index)
    (index == 3 || index == 4 ? idleTicks : busyTicks) += parseCount(words[index]).value_or(0);
  const auto busy = busy_.next({{"", busyTicks}}, now);
  const auto idle = idle_.next({{"", idleTicks}}, now);
  if (busy && idle && *busy + *idle > 0) gauges["host_cpu"] = 100 * *busy / (*busy + *idle);
}

Gauges HostMeter::read(const SystemTree& tree, Instant now) {
  Gauges gauges{{"host_load", loadAverage(tree)}};
  readCpu(tree, now, gauges);
  readHostMemory(tree, gauges);
  const auto put = [&](const char* inward, const char* outward, const Traffic& traffic, const char* whyNone) {
    for (const auto& [metric, values] : {std::pair(inward, &traffic.in), std::pair(outward, &traffic.out)}) {
      if (values->empty()) gauges[metric] = failure(whyNone);
      if (const auto rate = traffic_[metric].next(*values, now)) gauges[metric] = *rate;
    }
  };
  put("host_disk_read", "host_disk_write", diskTraffic(tree), "/proc/diskstats lists no disk");
  put("network_receive", "network_transmit", networkTraffic(tree), "/proc/net/dev lists no network adapter");
  if (const auto traffic = infinibandTraffic(tree))
    put("infiniband_receive", "infiniband_transmit", *traffic, "the ports' counters cannot be read");
  return gauges;
}

}  // namespace inquest
