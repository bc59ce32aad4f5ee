#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace inquest {

/// /proc, /sys and /dev, or a recording of them under a folder.
class SystemTree {
 public:
  explicit SystemTree(std::string root) : root_(root == "/" ? "" : std::move(root)) {}

  std::string pathOf(std::string_view path) const { return root_ + std::string(path); }
  bool isLive() const { return root_.empty(); }
  bool has(std::string_view path) const;
  /// The first 4 kB, trimmed; empty if it cannot be read.
  std::string text(std::string_view path) const;
  /// Up to 16 MB, as it is; empty if it cannot be read.
  std::string wholeText(std::string_view path) const;
  /// Decimal, or hexadecimal after "0x".
  std::optional<int64_t> number(std::string_view path) const;
  std::vector<std::string> names(std::string_view folder) const;
  /// The last part of a link's target.
  std::string linkName(std::string_view path) const;

  std::string bootId() const { return text("/proc/sys/kernel/random/boot_id"); }
  /// The instant from which the kernel's records count.
  std::optional<Instant> bootTime() const;
  /// Nothing if this user cannot see all processes. `pidFile` spares the search.
  std::optional<bool> runs(std::string_view program, std::string_view pidFile) const;
  /// The Slurm job of a process, by its control group; empty if it has none.
  std::string jobOf(int64_t pid) const;

 private:
  std::string root_;
};

/// What follows "KEY=" or "key: " on a line of its own.
std::string_view valueOfLine(std::string_view text, std::string_view start);

}  // namespace inquest
