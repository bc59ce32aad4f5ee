#pragma once

#include "server/access.h"
#include "server/site.h"
#include "store/recording/recording.h"

// The parts of recordings that wrappers and agents send, or that lie in this machine's state folder.
namespace inquest {

/// On this machine, and up to date.
std::string folderOfPart(const Site& site, const StoredPart& part);
Recording recordingOf(Site& site, const RunRecord& run);

/// Appends what is new of `bytes`, which start at `offset` in the file, and answers with the file's size.
HttpReply appendToPart(Site& site, Access& access, const Caller& caller, const std::string& id, const std::string& file,
                       uint64_t offset, std::string_view bytes);

/// Follows the runs that `inquest run` records in the server's own state folder.
class LocalRunFinder {
 public:
  void look(Site& site);

 private:
  /// By run, when its folder last changed.
  std::map<std::string, std::optional<Instant>> seen_;
  bool hasLooked_ = false;
};

}  // namespace inquest
