#include "server/dashboard/sample_runs.h"

#include <cmath>
#include <random>

#include <fmt/format.h>

#include "bundle/format.h"
#include "readers/recorded/usage_document.h"
#include "store/recording/local_runs.h"
#include "store/recording/part_writer.h"

namespace inquest {
namespace {

constexpr double kGibibyte = 1 << 30;
constexpr int kOddGpu = 5;

double secondsIn(Duration span) { return std::chrono::duration<double>(span).count(); }

/// One node of a sample run.
class SampleNode {
 public:
  SampleNode(const SamplePlan& plan, int number, PartWriter writer)
      : plan_(plan),
        number_(number),
        node_(nodeName(plan, number)),
        writer_(std::move(writer)),
        random_(static_cast<unsigned>(std::hash<std::string>()(plan.name + node_))) {}

  static std::string nodeName(const SamplePlan& plan, int number) {
    return fmt::format("{}-{:03}", plan.story == SampleStory::kTpu ? "tpu" : "gpu", number + 1);
  }

  void write(Instant start) {
    const Instant end = start + plan_.length;
    addDevices(start);
    for (Instant time = start + plan_.interval; time < end; time += plan_.interval) {
      share_ = secondsIn(time - start) / secondsIn(plan_.length);
      addProgress(time);
      for (const UsedDevice& used : devices_)
        plan_.story == SampleStory::kTpu ? addTpu(used, time) : addGpu(used, time);
      addHost(time);
      if ((time - start) % std::chrono::minutes(10) < plan_.interval) writer_.flush(time);
    }
    writer_.finish(end, addEnding(end));
  }

 private:
  bool is(SampleStory story) const { return plan_.story == story; }
  bool isOddNode() const { return number_ == plan_.nodes / 2; }
  bool isHot(int gpu) const { return is(SampleStory::kHotGpu) && share_ > 0.55 && isOddNode() && gpu == kOddGpu; }
  double near(double value, double spread) {
    return value * (1 + spread * std::uniform_real_distribution(-1.0, 1.0)(random_));
  }
  void put(const char* metric, Measures scope, Instant time, double value, const std::string& device = {},
           int rank = -1) {
    writer_.addValue({metric, scope, node_, device, rank}, time, value);
  }
  void print(Instant time, const std::string& lines) { writer_.addOutput(lines, time, UINT64_MAX); }

  void addDevices(Instant start) {
    const bool isTpu = is(SampleStory::kTpu);
    for (int index = 0; index < (isTpu ? 4 : 8); ++index) {
      const std::string digits = sha256Of(fmt::format("{}/{}", node_, index));
      Device device{.index = index, .model = "TPU v5p"};
      if (!isTpu)
        device = {fmt::format("GPU-{}-{}-{}-{}-{}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(12, 4),
                              digits.substr(16, 4), digits.substr(20, 12)),
                  fmt::format("0000:{:02x}:00.0", 0x1b + 0x20 * index), index, "NVIDIA H100 80GB HBM3", "570.86.15"};
      devices_.push_back({node_, device, true, isTpu ? std::vector<int>() : std::vector{8 * number_ + index}});
    }
    writer_.noteDevices(devices_, start);
    if (isTpu) writer_.noteAbsences({{"gpu", "libnvidia-ml.so.1 is not installed, and amdgpu lists no GPU"}}, start);
    print(start, fmt::format("A sample run of inquest. Nothing here was measured.\nStarting {} workers on {}\n",
                             devices_.size(), node_));
  }

  void addProgress(Instant time) {
    const double wait =
        plan_.stepSeconds * (is(SampleStory::kInputStall) && share_ > 0.45 && share_ < 0.8 ? 0.62 : 0.03);
    const double compute = plan_.stepSeconds * 0.9;
    const double slowest = is(SampleStory::kHotGpu) && share_ > 0.55 ? 1.45 * compute : compute;
    const double seconds =
        (wait + slowest + 0.07 * plan_.stepSeconds) * (1 + 0.012 * std::uniform_real_distribution(-1.0, 1.0)(shared_));
    busy_ = compute / seconds / 0.93;
    double training = secondsIn(plan_.interval);
    const double saved = std::min(std::exchange(saving_, std::max(saving_ - training, 0.0)), training);
    if (saved > 0) busy_ *= 1 - saved / training;
    training -= saved;
    if (training <= 0) return;
    const auto putForSteps = [&, count = static_cast<uint32_t>(std::ceil(training / seconds))](const char* metric,
                                                                                               double value, int rank) {
      writer_.addValue({metric, Measures::kRun, node_, {}, rank}, time, value, count);
    };
    steps_ += training / seconds;
    const auto step = static_cast<int64_t>(steps_);
    const double loss = near(1.9 + 7.5 / std::pow(1 + steps_ / 60, 0.55), 0.015);
    for (const UsedDevice& used : devices_) {
      for (const int rank : used.ranks) {
        putForSteps("phase.data", near(wait, 0.1), rank);
        putForSteps("phase.compute", near(isHot(rank % 8) ? slowest : compute, 0.015), rank);
      }
    }
    std::string lines;
    for (int line = 0; line < plan_.lines; ++line)
      fmt::format_to(std::back_inserter(lines),
                     "[rank{}]: step {} | loss {:.4f} | lr 3.0e-04 | grad_norm {:.2f} | {:.0f} examples/s\n",
                     8 * number_ + line % 8, step, loss, near(0.8, 0.3), plan_.batchSize / seconds);
    print(time, lines);
    if (static_cast<int>(share_ * 12) > checkpoints_) addCheckpoint(time, step);
    if (number_ > 0) return;
    for (const auto& [metric, value] : {std::pair("step", std::floor(steps_)),
                                        {"step_time", seconds},
                                        {"loss", loss},
                                        {"examples_per_second", plan_.batchSize / seconds}})
      putForSteps(metric, value, 0);
  }

  void addCheckpoint(Instant time, int64_t step) {
    ++checkpoints_;
    const double seconds = (is(SampleStory::kSlowCheckpoints) && share_ > 0.45 ? secondsIn(plan_.length) / 40 : 12) *
                           (1 + 0.05 * std::sin(checkpoints_));
    const Instant end = time + std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
    const std::string path = fmt::format("/checkpoints/{}/step-{}", plan_.name, step);
    saving_ = seconds;
    if (number_ > 0) return;
    writer_.addEvent("phase", time, {{"name", "checkpoint"}, {"end", formatRfc3339(end)}});
    writer_.addEvent("checkpoint", end, {{"path", path}, {"step", step}});
    put("phase.checkpoint", Measures::kRun, end, seconds, {}, 0);
    print(time, fmt::format("[rank0]: Saving a checkpoint to {}\n", path));
  }

  void addGpu(const UsedDevice& used, Instant time) {
    const std::string& key = used.device.uuid;
    const int index = used.device.index.value_or(0);
    const bool hot = isHot(index);
    const double busy = hot ? 1 : busy_;
    const double warm = std::min(share_ * 40, 1.0);
    const double memory = is(SampleStory::kGpuOom) ? 58 + 21 * share_ * share_ : 61.5;
    for (const auto& [metric, value] :
         {std::pair("gpu_utilization", std::min(std::round(near(99 * busy, 0.025)), 100.0)),
          {"gpu_memory", memory * kGibibyte},
          {"gpu_memory_total", 80 * kGibibyte},
          {"gpu_temperature", std::round(near(hot ? 88 : 36 + index % 3 + 30 * busy * warm, 0.015))},
          {"gpu_power", std::round(near(hot ? 430 : 120 + 540 * busy, 0.03))},
          {"gpu_clock", hot ? 15 * std::round(near(88, 0.03)) : 1980},
          {"gpu_throttled", hot ? 1 : 0}})
      put(metric, Measures::kDevice, time, value, key);
  }

  void addTpu(const UsedDevice& used, Instant time) {
    for (const auto& [metric, value] : {std::pair("tpu_duty_cycle", std::min(near(97 * busy_, 0.02), 100.0)),
                                        {"tpu_memory", 71 * kGibibyte},
                                        {"tpu_memory_total", 95 * kGibibyte}})
      put(metric, Measures::kDevice, time, value, deviceKey(used.device));
  }

  void addHost(Instant time) {
    const double memory = is(SampleStory::kMemoryLeak) ? 120 + 392 * share_ : near(380, 0.004);
    for (const auto& [metric, value] : {std::pair("cpu", near(46 * busy_ + 4, 0.05)),
                                        {"cpu_limit", 64},
                                        {"memory", memory * kGibibyte},
                                        {"memory_limit", 512 * kGibibyte},
                                        {"disk_read", near(4.2e8 * busy_, 0.12)}})
      put(metric, Measures::kRun, time, value);
    put("host_load", Measures::kHost, time, near(52, 0.08));
    if (plan_.nodes > 1) put("infiniband_transmit", Measures::kHost, time, near(3.1e10 * busy_, 0.04));
  }

  JsonObject addEnding(Instant end) {
    const int rank = 8 * number_ + kOddGpu;
    const auto traceback = [&](int of, std::string_view error) {
      print(
          end,
          fmt::format(
              "[rank{0}]: Traceback (most recent call last):\n[rank{0}]:   File \"/code/train.py\", line 212, in main\n"
              "[rank{0}]:     loss.backward()\n[rank{0}]: {1}\n",
              of, error));
      return JsonObject{{"status", 1}};
    };
    if (is(SampleStory::kLostGpu) && isOddNode()) {
      writer_.addEvent("xid", end - std::chrono::seconds(2),
                       {{"code", 79}, {"device", usedDeviceAsJson(devices_.at(kOddGpu))}});
      return traceback(rank, "RuntimeError: CUDA error: unspecified launch failure");
    }
    if (is(SampleStory::kLostGpu))
      return traceback(
          8 * number_,
          "torch.distributed.DistBackendError: NCCL error: remote process exited or there was a network error");
    if (is(SampleStory::kGpuOom))
      return traceback(rank,
                       "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.50 GiB. GPU 5 has a total "
                       "capacity of 79.11 GiB of which 0.62 GiB is free.");
    if (!is(SampleStory::kMemoryLeak)) return {{"status", 0}};
    writer_.addEvidence("kernel.log", fmt::format("{} {} kernel: Memory cgroup out of memory: Killed process 4711 "
                                                  "(python) total-vm:612000000kB, anon-rss:535000000kB\n",
                                                  formatRfc3339(end - std::chrono::seconds(1)), node_));
    return {{"signal", 9}};
  }

  const SamplePlan& plan_;
  int number_;
  std::string node_;
  PartWriter writer_;
  std::minstd_rand random_;
  /// The same on every node.
  std::minstd_rand shared_{static_cast<unsigned>(plan_.name.size())};
  std::vector<UsedDevice> devices_;
  /// Of the run's length that has passed.
  double share_ = 0;
  double steps_ = plan_.firstStep;
  double busy_ = 1;
  /// The seconds of a checkpoint that are still to come.
  double saving_ = 0;
  int checkpoints_ = 0;
};

}  // namespace

Result<void> writeSampleRun(const std::string& stateDir, const SamplePlan& plan, Instant now) {
  const std::string id = "sample-" + plan.name;
  const Instant start = std::chrono::floor<std::chrono::seconds>(now - plan.age - plan.length);
  for (int number = 0; number < plan.nodes; ++number) {
    const JsonObject facts{
        {"run", id},
        {"writer", "wrapper"},
        {"node", SampleNode::nodeName(plan, number)},
        {"task", plan.nodes > 1 ? Json(number) : Json()},
        {"scheduler", plan.job > 0 ? "slurm" : "none"},
        {"job", plan.job > 0 ? Json(std::to_string(plan.job)) : Json()},
        {"project", "samples"},
        {"name", plan.name},
        {"user", "sample"},
        {"image", "sample/trainer:1"},
        {"revision", sha256Of("sample").substr(0, 40)},
        {"command", JsonArray{"torchrun", fmt::format("--nnodes={}", plan.nodes), "--nproc-per-node=8", "train.py"}},
        {"params",
         JsonObject{
             {"batch_size", std::to_string(plan.batchSize)}, {"dataset", "sample-corpus"}, {"learning_rate", "3e-4"}}},
        {"environment", JsonObject{{"NCCL_DEBUG", "WARN"}, {"NCCL_IB_HCA", "mlx5"}}}};
    auto writer = PartWriter::create(LocalRuns(stateDir).folderOf(id), facts, start);
    if (!writer) return tl::unexpected(writer.error());
    SampleNode(plan, number, std::move(*writer)).write(start);
  }
  return {};
}

Result<void> writeSampleRuns(const std::string& stateDir, Instant now) {
  using std::chrono::hours;
  using std::chrono::minutes;
  const std::vector<SamplePlan> plans = {
      {"baseline", SampleStory::kSteady, 4, hours(3), hours(50), 1.8},
      {"tpu-pretrain", SampleStory::kTpu, 2, hours(2), hours(40), 0.9},
      {"slow-checkpoints", SampleStory::kSlowCheckpoints, 1, hours(4), hours(28), 1.2},
      {"long-context", SampleStory::kGpuOom, 1, minutes(50), hours(22), 2.4, 128, std::chrono::seconds(30), 1, 4127},
      {"long-context-retry", SampleStory::kSteady, 1, minutes(56), hours(21), 2.5, 128, std::chrono::seconds(30), 1,
       4131, 1099},
      {"leaky-loader", SampleStory::kMemoryLeak, 1, hours(3), hours(14), 0.7},
      {"input-stall", SampleStory::kInputStall, 1, hours(2), hours(9), 0.6},
      {"hot-gpu", SampleStory::kHotGpu, 4, hours(3), hours(5), 1.8},
      {"lost-gpu", SampleStory::kLostGpu, 8, hours(4), minutes(25), 1.1, 1024, std::chrono::seconds(30), 1, 4182}};
  for (const SamplePlan& plan : plans) {
    if (auto written = writeSampleRun(stateDir, plan, now); !written) return written;
  }
  return {};
}

}  // namespace inquest
