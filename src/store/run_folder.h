#pragma once

#include <string>

#include "base/result.h"

namespace inquest {

inline std::string serverFolder(const std::string& stateDir) { return stateDir + "/server"; }

/// The files of one recorded run: a bundle for each revision of its verdict, the latest report, and saved logs.
class RunFolder {
 public:
  RunFolder(const std::string& stateDir, const std::string& id);

  Result<void> prepare() const;
  std::string bundle(int revision) const;
  /// Empty if there is none.
  std::string latestBundle() const;
  std::string report() const { return path_ + "/report.json"; }
  std::string log(const std::string& name) const { return path_ + "/logs/" + name; }

  /// Removes older revisions, then the middles of the logs, then the oldest logs, until it fits. The first and the
  /// latest bundle always stay. Gives its size.
  uint64_t trim(uint64_t quota) const;
  void remove() const;

 private:
  std::string path_;
};

}  // namespace inquest
