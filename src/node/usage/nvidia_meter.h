#pragma once

#include "node/system_tree.h"
#include "node/usage/gpu_look.h"
#include "os/child.h"

namespace inquest {

/// Keeps NVML open in one child. A child that hangs is left alone, since killing it can freeze the GPU, and no other
/// starts until it has ended.
class NvidiaMeter {
 public:
  NvidiaMeter(const CheckSettings& settings, SystemTree tree);
  NvidiaMeter(const NvidiaMeter&) = delete;
  NvidiaMeter& operator=(const NvidiaMeter&) = delete;
  ~NvidiaMeter() { release(); }

  /// While the driver fails, it lists the GPUs last seen, without values.
  GpuLook read(Instant now);
  /// Lets go of the driver, since an open handle blocks a GPU's reset. It does not wait.
  void release();

 private:
  using Clock = std::chrono::steady_clock;
  enum class State : uint8_t { kNoChild, kIdle, kAsked, kLeaving };

  void start(Instant now);
  /// Takes what has come, and waits until the deadline for an answer or an end that is due.
  void receive(Clock::time_point deadline, Instant now);
  void take(std::string_view message, Instant now);
  void fail(std::string problem, Instant now);
  void reap();

  std::string library_;
  Duration patience_;
  SystemTree tree_;
  Companion child_;
  State state_ = State::kNoChild;
  /// Of the last request, to answer or to leave.
  Clock::time_point deadline_;
  std::string received_;
  std::vector<pid_t> ended_;
  Duration pause_{};
  Instant failed_;
  bool isAnswered_ = false;
  GpuLook look_;
};

}  // namespace inquest
