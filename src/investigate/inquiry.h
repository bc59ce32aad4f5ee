#pragma once

#include <set>
#include <span>

#include "investigate/investigator.h"

namespace inquest {

/// Evidence that grows step by step, and can be judged after each. Every file is read once.
class Inquiry {
 public:
  Inquiry(const Investigator& investigator, Instant now);

  void add(BundledFile file);
  /// As one list, if there are any.
  void addObjects(std::string source, std::span<const Json> objects);
  void addGaps(std::span<const Gap> gaps);
  void addStep(const TriageStep& step);
  bool has(const std::string& source) const { return sources_.contains(source); }
  bool knows(std::string_view text) const { return !investigator_.rules().matchAll(text).empty(); }
  /// Of a node's log, only the lines since `from` that a rule knows: all that a job's owner may see.
  BundledFile onlyKnownLines(BundledFile file, Instant from) const;

  /// The first container's log that showed steps.
  const std::string& progressLog() const { return progressLog_; }

  const Report& judge();
  /// As last judged.
  const Report& report() const { return report_; }
  Investigation conclude();

  /// Becomes the file look.json.
  JsonObject look;

 private:
  BundledFile lookAsFile() const;

  const Investigator& investigator_;
  Gathered gathered_;
  std::set<std::string> sources_;
  std::string progressLog_;
  Report report_;
};

/// The fields that every look has.
JsonObject startLook(Instant now, const Settings& settings);

}  // namespace inquest
