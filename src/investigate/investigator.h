#pragma once

#include <memory>

#include "diagnosis/clocks.h"
#include "investigate/gather.h"

namespace inquest {

/// The rules, readers and clocks of one request, which may judge many runs.
class Investigator {
 public:
  /// `stored` is the bundle that is being diagnosed again, if any.
  static Result<std::unique_ptr<Investigator>> make(const Request& request, std::optional<Bundle> stored = {});
  Investigator(const Request& request, Bundle bundle, bool isStored, ClockSettings clocks, RuleBook rules);

  Result<Investigation> ofFiles(ReadProgress& progress) const;
  Investigation ofStoredBundle(bool hasOwnRules) const;
  /// Gives one report.
  Investigation ofSources(const Sources& sources, ReadProgress& progress) const;

  /// The same report with its real names, to decide what else to fetch.
  Report preview(const Sources& sources, ReadProgress& progress) const {
    return judge(gatherSources(sources, reader_, /*keeps=*/false, progress)).reports.front();
  }

  const ArtifactReader& reader() const { return reader_; }
  const RuleSet& rules() const { return rules_; }
  const Request& request() const { return request_; }

  // For evidence that comes in steps.
  void read(const BundledFile& file, Evidence& evidence) const {
    reader_.read({file.source, std::make_unique<MemoryStream>(file.text)}, evidence);
  }
  bool keeps() const { return request_.wantsBundle || request_.anonymizes; }
  Investigation judge(const Gathered& gathered) const;
  /// Also redacts, and makes the bundle.
  Investigation conclude(Gathered gathered) const;

 private:
  const Request& request_;
  Bundle bundle_;
  bool isStored_;
  ClockSettings clocks_;
  RuleSet rules_;
  ArtifactReader reader_;
};

}  // namespace inquest
