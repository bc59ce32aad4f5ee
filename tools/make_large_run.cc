// Records a made-up run of 512 GPUs over 7 days, with 1 GB of output, for bench/dashboard.py.
#include <iostream>
#include <span>

#include "os/machine.h"
#include "server/dashboard/sample_runs.h"

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  if (argc != 2) {
    std::cerr << "usage: make_large_run STATE_DIR\n";
    return 2;
  }
  const inquest::SamplePlan plan{"large", inquest::SampleStory::kHotGpu, 64, std::chrono::days(7), 1h, 1.8, 4096, 30s,
                                 11};
  const auto written = inquest::writeSampleRun(std::span(argv, 2)[1], plan, inquest::currentTime());
  if (!written) std::cerr << written.error().message << '\n';
  return written ? 0 : 1;
}
