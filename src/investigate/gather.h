#pragma once

#include <string>
#include <vector>

#include "bundle/bundle.h"
#include "files/targets.h"
#include "investigate/investigate.h"
#include "model/evidence.h"
#include "readers/artifact_reader.h"

namespace inquest {

/// What a live collector fetched or found for one run.
struct Sources {
  std::string runId;
  std::vector<BundledFile> texts;
  std::vector<InputFile> files;
  std::vector<Gap> gaps;
  std::vector<std::string> assumptions;
  /// Root opens the files with this user's rights.
  std::optional<uid_t> filesOwner;
};

struct Gathered {
  Evidence evidence;
  std::vector<std::string> assumptions;
  /// What a bundle would keep, if that was asked for.
  std::vector<BundledFile> kept;
  /// Set if all of it is known to be of one run.
  std::optional<std::string> runId;
  /// When it was collected, if that is later than the investigator was made.
  std::optional<Instant> now;
};

Result<Gathered> gatherFiles(const std::vector<std::string>& targets, const ArtifactReader& reader, bool keeps,
                             ReadProgress& progress);
Gathered gatherSources(const Sources& sources, const ArtifactReader& reader, bool keeps, ReadProgress& progress);
Gathered gatherBundle(const Bundle& bundle, const ArtifactReader& reader);

}  // namespace inquest
