#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

namespace inquest {

/// While it lives, this thread of a root process opens files with a user's rights, so that a link in their folder
/// leads to nothing that they could not read. Other threads go on as they were. For anyone but root it does nothing.
class FileRights {
 public:
  explicit FileRights(std::optional<uid_t> user);
  FileRights(const FileRights&) = delete;
  FileRights& operator=(const FileRights&) = delete;
  ~FileRights();

 private:
  /// Set if anything was changed.
  std::optional<std::vector<gid_t>> ownGroups_;
};

}  // namespace inquest
