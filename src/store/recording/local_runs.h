#pragma once

#include "base/result.h"
#include "os/small_files.h"
#include "store/recording/recording.h"

namespace inquest {

/// The recordings in a state folder: a folder for each run, with one in it for each part.
class LocalRuns {
 public:
  explicit LocalRuns(const std::string& stateDir) : folder_(stateDir + "/runs") {}

  std::string folderOf(std::string_view id) const;
  /// Quicker, in the order of the alphabet.
  std::vector<std::string> names() const { return namesIn(folder_); }
  /// The latest first.
  std::vector<std::string> ids() const;
  std::vector<std::string> partsOf(std::string_view id) const;
  /// It has no parts if there is no such run.
  Recording load(const std::string& id, Instant now) const { return loadRecording(id, partsOf(id), now); }

  /// True for the first caller alone, on whichever machine.
  bool claim(std::string_view id, std::string_view duty) const;
  void release(std::string_view id, std::string_view duty) const;
  bool isClaimed(std::string_view id, std::string_view duty) const;

  /// Removes the oldest runs that have ended until the rest fit. Gives a sentence if it removed any.
  std::string prune(int megabytes, std::string_view keptId, Instant now) const;

 private:
  std::string folder_;
};

}  // namespace inquest
