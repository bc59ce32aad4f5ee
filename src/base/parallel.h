#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace inquest {

/// Calls `work(index)` for each index below `count`, on up to `threads` threads.
template <typename Work>
void forEachInParallel(size_t count, size_t threads, Work work) {
  std::atomic<size_t> next = 0;
  const auto loop = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> helpers;
  for (size_t thread = 1; thread < std::min(threads, count); ++thread) helpers.emplace_back(loop);
  loop();
}

}  // namespace inquest
