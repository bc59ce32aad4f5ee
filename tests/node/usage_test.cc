#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "node/usage/gpu_share.h"
#include "node/usage/node_sampler.h"
#include "node/usage/process_variables.h"
#include "node/usage/slurm_steps.h"
#include "os/child.h"
#include "os/machine.h"

namespace inquest {
namespace {

class Sampling : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;
  using Values = std::map<std::string, double>;

  Sampling() {
    settings.root = testing::TempDir() + "inquest-usage-XXXXXX";
    EXPECT_NE(mkdtemp(settings.root.data()), nullptr);
    settings.node = "gpu01";
    settings.check.nvmlLibrary = "/absent/libnvidia-ml.so.1";
  }
  void TearDown() override { std::filesystem::remove_all(settings.root); }

  void write(const std::string& folder, const Files& files) const {
    for (const auto& [name, text] : files) {
      const std::filesystem::path path = fmt::format("{}/{}/{}", settings.root, folder, name);
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << text;
    }
  }

  /// Times are in ticks. The pids of these tests are above any real one.
  void process(pid_t pid, pid_t parent, int ticks = 0, int childTicks = 0, std::string_view name = "a) b") const {
    write(fmt::format("proc/{}", pid),
          {{"stat", fmt::format("{} ({}) S {} 0 0 0 0 0 0 0 0 0 {} 0 {} 0 20 0 1 0 {} 0", pid, name, parent, ticks,
                                childTicks, pid)},
           {"status", "Uid:\t1000\t1000\nVmRSS:\t900 kB\nRssAnon:\t100 kB\nRssFile:\t750 kB\nRssShmem:\t50 kB\n"}});
  }
  void endProcess(pid_t pid) const { std::filesystem::remove_all(fmt::format("{}/proc/{}", settings.root, pid)); }

  /// Ten seconds after the last one.
  UsageSample next() {
    if (!sampler) sampler.emplace(settings);
    now += std::chrono::seconds(10);
    return sampler->sample({&target, 1}, now).front();
  }

  static Values valuesOf(const UsageSample& sample, Measures scope) {
    Values values;
    for (const auto& [key, value] : sample.readings) {
      if (key.scope == scope) values[key.metric + (key.rank < 0 ? "" : fmt::format(" of rank {}", key.rank))] = value;
    }
    return values;
  }
  static std::string whyAbsent(const UsageSample& sample, std::string_view what) {
    const auto found = std::ranges::find(sample.absent, what, &Absence::what);
    return found == sample.absent.end() ? "" : found->why;
  }

  void amdGpu(int card, const std::string& metricsTable = "") const {
    write(fmt::format("sys/class/drm/card{}/device", card),
          {{"vendor", "0x1002\n"},
           {"uevent", fmt::format("DRIVER=amdgpu\nPCI_SLOT_NAME=0000:{}c:00.0\n", card)},
           {"product_name", "Instinct MI300X\n"},
           {"gpu_busy_percent", "93\n"},
           {"gpu_metrics", metricsTable},
           {"mem_info_vram_used", "1000\n"},
           {"mem_info_vram_total", "4000\n"},
           {"current_link_width", "16\n"},
           {fmt::format("drm/renderD{}/dev", 128 + card), ""},
           {"hwmon/hwmon3/temp2_input", "61000\n"},
           {"hwmon/hwmon3/power1_input", "550500000\n"},
           {"hwmon/hwmon3/freq1_input", "2100000000\n"}});
  }
  /// Version 1.`version` of gpu_metrics, with a byte at each offset.
  static std::string metricsTable(char version, const std::map<size_t, char>& bytes) {
    std::string table(120, '\0');
    table[2] = 1;
    table[3] = version;
    for (const auto& [offset, value] : bytes) table[offset] = value;
    return table;
  }

  static constexpr pid_t kRoot = 5'000'000;
  Settings settings;
  SampleTarget target{.id = "run", .roots = {kRoot}};
  std::optional<NodeSampler> sampler;
  Instant now = currentTime();
};

TEST_F(Sampling, TheHostCountsEachByteOnce) {
  const auto advance = [&](int n) {
    std::string disks;
    for (const char* name : {"loop0", "sda", "sda1", "sdaa", "nvme0c0n1", "nvme0n1", "nvme0n1p1", "dm-0", "md0"})
      disks += fmt::format("   8  0 {} 1 0 {} 0 1 0 {} 0 0 0 0\n", name, 10 * n, 20 * n);
    std::string adapters = "Inter-|   Receive\n face |bytes\n";
    for (const char* name : {"lo", "eth0", "eth1", "bond0", "cni0", "veth12"})
      adapters += fmt::format("  {}:{} 0 0 0 0 0 0 0 {} 0\n", name, 100 * n, 300 * n);
    write("proc", {{"stat", fmt::format("cpu  {} 0 0 {} {} 0 0 0 {} 0\n", 100 * n, 200 * n, 100 * n, 50 * n)},
                   {"diskstats", disks},
                   {"net/dev", adapters}});
    write("sys/class/infiniband/mlx5_0/ports/1/counters",
          {{"port_rcv_data", std::to_string(1000 * n)}, {"port_xmit_data", std::to_string(2000 * n)}});
  };
  write("proc", {{"loadavg", "3.50 1 1 1/2 3\n"}, {"meminfo", "MemTotal: 10 kB\nMemFree: 1 kB\nMemAvailable: 6 kB\n"}});
  write("sys/class/net", {{"eth0/device/vendor", ""}, {"eth1/device/vendor", ""}});
  const Values levels{{"host_load", 3.5}, {"host_memory", 4096}, {"host_memory_total", 10240}};
  advance(5);
  const UsageSample first = next();
  EXPECT_EQ(valuesOf(first, Measures::kHost), levels);
  EXPECT_EQ(whyAbsent(first, "host_cpu"), "");
  advance(6);
  Values all{
      {"host_cpu", 25},         {"host_disk_read", 3 * 512}, {"host_disk_write", 6 * 512}, {"network_receive", 20},
      {"network_transmit", 60}, {"infiniband_receive", 400}, {"infiniband_transmit", 800}};
  all.insert(levels.begin(), levels.end());
  EXPECT_EQ(valuesOf(next(), Measures::kHost), all);
  advance(1);
  EXPECT_EQ(valuesOf(next(), Measures::kHost), levels);
}

TEST_F(Sampling, WhatCannotBeReadIsAbsentAndNeverZero) {
  const UsageSample sample = next();
  EXPECT_THAT(sample.readings, testing::IsEmpty());
  EXPECT_EQ(whyAbsent(sample, "gpu"), "/absent/libnvidia-ml.so.1 is not installed, and amdgpu lists no GPU");
  EXPECT_EQ(whyAbsent(sample, "memory"), "none of its processes was found");
  EXPECT_NE(whyAbsent(sample, "host_memory"), "");
  EXPECT_EQ(whyAbsent(sample, "tpu") + whyAbsent(sample, "infiniband_receive"), "");
}

TEST_F(Sampling, ASlurmJobIsMeasuredByItsGroupAndWhereThatIsSilentByItsProcesses) {
  const std::string job = "system.slice/slurmstepd.scope/job_42";
  const auto advance = [&](int n) {
    write("sys/fs/cgroup/" + job, {{"cpu.stat", fmt::format("usage_usec {}\nuser_usec 1\n", 25'000'000 * n)}});
    write("proc/5000000", {{"io", fmt::format("rchar: 9\nread_bytes: {}\nwrite_bytes: {}\n", 100 * n, 200 * n)}});
  };
  process(kRoot, 1);
  write("proc/5000000", {{"cgroup", "0::/" + job + "/step_0/user/task_3\n"}});
  write("sys/fs/cgroup/" + job, {{"memory.current", "1000\n"},
                                 {"memory.stat", "file 700\nshmem 200\ninactive_file 400\nactive_file 100\n"},
                                 {"memory.max", "8000\n"},
                                 {"cpuset.cpus", "0-3,8\n"}});
  target.rank = 3;
  target.isScheduled = true;
  advance(1);
  next();
  advance(2);
  EXPECT_EQ(valuesOf(next(), Measures::kRun), (Values{{"cpu", 2.5},
                                                      {"cpu_limit", 5},
                                                      {"memory", 500},
                                                      {"memory_limit", 8000},
                                                      {"disk_read of rank 3", 10},
                                                      {"disk_write of rank 3", 20}}));
  target.id = "unscheduled";
  target.isScheduled = false;
  EXPECT_EQ(valuesOf(next(), Measures::kRun), (Values{{"memory of rank 3", 150 * 1024}}));
}

TEST_F(Sampling, APodIsFoundByItsUidInVersionOne) {
  const std::string pod = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_ab.slice";
  const auto advance = [&](int64_t n) {
    write("sys/fs/cgroup/cpuacct" + pod, {{"cpuacct.usage", std::to_string(n * 5'000'000'000)}});
    write("sys/fs/cgroup/blkio" + pod,
          {{"blkio.throttle.io_service_bytes_recursive",
            fmt::format("8:0 Read {0}\n8:0 Write {1}\n253:0 Read {0}\nTotal {0}\n", 10 * n, 30 * n)}});
  };
  write("sys/dev/block/253:0/slaves", {{"sda", ""}});
  write("sys/fs/cgroup/memory" + pod, {{"memory.usage_in_bytes", "1000\n"},
                                       {"memory.stat", "inactive_file 1\ntotal_inactive_file 300\n"},
                                       {"memory.limit_in_bytes", "9223372036854771712\n"},
                                       {"cri-1.scope/cgroup.procs", "5000001\n0\n"}});
  write("sys/fs/cgroup/cpuset" + pod, {{"cpuset.cpus", "0-95\n"}});
  target = {.id = "pod", .podUid = "12-ab", .pod = "train-0", .isScheduled = true, .cpuLimit = 4};
  advance(1);
  next();
  advance(2);
  const UsageSample sample = next();
  EXPECT_EQ(valuesOf(sample, Measures::kRun),
            (Values{{"cpu", 0.5}, {"cpu_limit", 4}, {"memory", 700}, {"disk_read", 1}, {"disk_write", 3}}));
  EXPECT_EQ(sample.readings.front().first.pod, "train-0");
  EXPECT_THAT(sample.processes, testing::ElementsAre(kRoot + 1));
}

TEST_F(Sampling, AContainersRootIsThePodsOwnButNotAJobs) {
  write("proc/self", {{"cgroup", "0::/\n"}});
  write("sys/fs/cgroup", {{"memory.current", "900\n"}, {"memory.stat", "anon 900\n"}, {"cpu.max", "150000 100000\n"}});
  target.isInside = target.isScheduled = true;
  EXPECT_THAT(valuesOf(next(), Measures::kRun), testing::IsEmpty());
  target.pod = "train-0";
  EXPECT_EQ(valuesOf(next(), Measures::kRun), (Values{{"memory", 900}, {"cpu_limit", 1.5}}));
}

TEST_F(Sampling, ChildrenCountOnceWhetherTheyEndOrAreOrphaned) {
  const auto cores = [&] { return valuesOf(next(), Measures::kRun).at("cpu"); };
  process(kRoot, 1);
  process(kRoot + 1, kRoot, 1000);
  process(kRoot + 2, kRoot + 1);
  process(kRoot + 3, 1, 7000);
  const UsageSample first = next();
  EXPECT_THAT(first.processes, testing::ElementsAre(kRoot, kRoot + 1, kRoot + 2));
  EXPECT_EQ(valuesOf(first, Measures::kRun).at("memory"), 350 * 1024);
  EXPECT_NE(whyAbsent(first, "disk_read"), "");
  endProcess(kRoot + 1);
  process(kRoot, 1, 0, 1500);
  process(kRoot + 2, 1, 1000);
  EXPECT_DOUBLE_EQ(cores(), 1.5);
  process(kRoot + 4, kRoot, 2000);
  EXPECT_DOUBLE_EQ(cores(), 2);
  // Its parent was read just before it waited.
  endProcess(kRoot + 4);
  EXPECT_DOUBLE_EQ(cores(), 0);
  process(kRoot, 1, 0, 3600);
  EXPECT_DOUBLE_EQ(cores(), 0.1);
}

TEST_F(Sampling, RealProcessesAreFoundWithTheirVariables) {
  const auto child = startCompanion([](const Descriptor& line) {
    if (fork() == 0) {
      const std::string ballast(size_t{32} << 20U, 'x');
      while (clock() < CLOCKS_PER_SEC / 10) continue;
      line.writeAll(std::string_view(ballast).substr(0, 1));
      char never = 0;
      _exit(static_cast<int>(read(line.get(), &never, 1)));
    }
    wait(nullptr);
  });
  ASSERT_TRUE(child);
  target.roots = {child->pid};
  char ready = 0;
  ASSERT_EQ(read(child->line.get(), &ready, 1), 1);
  const UsageSample sample = next();
  EXPECT_EQ(sample.processes.size(), 2);
  EXPECT_GT(valuesOf(sample, Measures::kRun).at("memory"), 32 << 20);
  EXPECT_LT(valuesOf(next(), Measures::kRun).at("cpu"), 0.005);
  EXPECT_EQ(variablesOf(SystemTree(""), child->pid, {"PATH", "PAT"}),
            (Files{{"PATH", std::string(environmentVariable("PATH"))}}));
  child->line.writeAll("x");
  waitpid(child->pid, nullptr, 0);
}

TEST_F(Sampling, AnAmdGpuIsTheRunsOnceItsProcessesAreSeenThere) {
  amdGpu(0);
  amdGpu(1);
  process(kRoot, 1);
  target.ranks = {{kRoot, 5}};
  EXPECT_THAT(next().devices, testing::IsEmpty());
  write("sys/class/kfd/kfd", {{"topology/nodes/2/properties", "simd_count 4\ndrm_render_minor 129\n"},
                              {"topology/nodes/2/gpu_id", "777\n"},
                              {"proc/5000000/vram_777", "600\n"}});
  const UsageSample sample = next();
  EXPECT_EQ(valuesOf(sample, Measures::kDevice), (Values{{"gpu_utilization", 93},
                                                         {"gpu_memory", 1000},
                                                         {"gpu_memory_total", 4000},
                                                         {"gpu_temperature", 61},
                                                         {"gpu_power", 550.5},
                                                         {"gpu_clock", 2100},
                                                         {"gpu_link_width", 16}}));
  EXPECT_EQ(valuesOf(sample, Measures::kRun).at("gpu_process_memory"), 600);
  EXPECT_EQ(whyAbsent(sample, "gpu_throttled"), "the GPU does not report it");
  EXPECT_EQ(whyAbsent(sample, "gpu"), "");
  write("sys/class/kfd/kfd", {{"proc/5000000/vram_777", "0\n"}});
  const Device device{.pci = "0000:1c:00.0", .index = 1, .model = "Instinct MI300X"};
  EXPECT_THAT(next().devices, testing::ElementsAre(UsedDevice{"gpu01", device, true, {5}}));
}

TEST_F(Sampling, AmdThrottlingComesFromFlagsOrFromCycles) {
  const auto throttling = [&](const std::string& table) {
    amdGpu(0, table);
    const Values values = valuesOf(next(), Measures::kDevice);
    if (!values.contains("gpu_throttled")) return std::string();
    return fmt::format("hot {:.0f}, capped {:.0f}", values.at("gpu_throttled"), values.at("gpu_power_capped"));
  };
  target.given = {{.pci = "0000:0c:00.0"}};
  EXPECT_EQ(throttling(metricsTable(3, {{112, 1}})), "hot 0, capped 1");
  EXPECT_EQ(throttling(metricsTable(3, {{116, 4}})), "hot 1, capped 0");
  EXPECT_EQ(throttling(metricsTable(7, {{40, 10}, {60, 5}})), "");
  EXPECT_EQ(throttling(metricsTable(7, {{40, 20}, {60, 5}, {48, 9}})), "hot 0, capped 1");
  EXPECT_EQ(throttling(metricsTable(7, {{40, 30}, {60, 9}, {48, 9}})), "hot 1, capped 0");
  EXPECT_EQ(throttling(metricsTable(7, {}).substr(0, 42)), "");
}

TEST_F(Sampling, VariablesAndTheSchedulerPickTheGpus) {
  GpuLook look;
  look.gpus.reserve(4);
  for (int index = 0; index < 4; ++index) {
    look.gpus.push_back({.device = {.uuid = fmt::format("GPU-a{}bc", index), .index = index},
                         .minor = 3 - index,
                         .aliases = {fmt::format("MIG-{}f", index)},
                         .isAccessible = index != 1});
    look.xids.push_back({now, static_cast<uint32_t>(index), look.gpus.back().device});
  }
  const auto picked = [&](std::optional<std::string> cuda) {
    UsageSample sample;
    GpuShare().add(look, {}, {std::move(cuda)}, target, "gpu01", sample);
    EXPECT_EQ(sample.xids.size(), sample.devices.size());
    std::string text;
    for (const UsedDevice& used : sample.devices)
      text += fmt::format("{}{}", *used.device.index, used.isHeld ? "" : "?");
    return text;
  };
  target.given = {{.dra = DraName{"gpu.nvidia.com", "gpu01", "gpu-0"}}, {.uuid = "MIG-1f"}};
  EXPECT_EQ(picked("0"), "13");
  target = {.isInside = true, .isScheduled = true};
  EXPECT_EQ(picked(std::nullopt), "0?2?3?");
  EXPECT_EQ(picked("1, 0"), "02");
  EXPECT_EQ(picked("GPU-a3,MIG-0f"), "03");
  EXPECT_EQ(picked("2,-1,0"), "3");
  EXPECT_EQ(picked("GPU-a") + picked("") + picked("NoDevFiles"), "");
  look.isConfined = true;
  EXPECT_EQ(picked(std::nullopt), "023");
}

TEST_F(Sampling, SlurmJobsAreThoseOfRootsStepDaemonsOnThisNode) {
  const auto step = [&](pid_t pid, const std::string& title, int owner, std::string_view task,
                        const std::string& node) {
    process(pid, 1, 0, 0, "slurmstepd");
    write(fmt::format("proc/{}", pid), {{"cmdline", title + '\0'}, {"status", fmt::format("Uid:\t{}\t1000\n", owner)}});
    process(pid + 1, pid, 0, 0, task);
    write(fmt::format("proc/{}", pid + 1), {{"environ", std::string("A=b") + '\0' + "SLURMD_NODENAME=" + node + '\0'}});
  };
  step(100, "slurmstepd: [42.batch]", 0, "bash", "gpu01");
  step(110, "slurmstepd: [42.0]", 0, "sleep", "gpu01");
  step(120, "slurmstepd: [42.extern]", 0, "sleep", "gpu01");
  step(130, "slurmstepd: [43.0]", 1000, "python", "gpu01");
  step(140, "slurmstepd: [44.0]", 0, "python", "gpu02");
  const auto jobs = findSlurmJobs(SystemTree(settings.root), "gpu01");
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].job, "42");
  EXPECT_EQ(jobs[0].uid, 1000);
  EXPECT_THAT(jobs[0].roots, testing::ElementsAre(101, 111));
}

}  // namespace
}  // namespace inquest
