#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/health.h"
#include "model/report.h"
#include "readers/artifact_reader.h"

// What the targets share.
namespace inquest::fuzz {

constexpr Instant kNow = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1);

/// Ends the program, as a finding, unless the promise holds.
void require(bool holds, std::string_view promise);

/// Parts the input at its lines "==> NAME <==". What stands before the first is "job.log".
std::vector<CollectedFile> filesIn(std::string_view input);
/// Empty if there is none of that name.
std::string textOfFile(std::span<const CollectedFile> files, std::string_view name);

/// A folder that holds only these files, until the next call. A name that could lead out of it is passed over.
std::string folderWith(std::span<const CollectedFile> files);

const ArtifactReader& builtinReader();

/// Redacts and renders the report in each form.
void checkRendering(Report report);
/// The same for each run in the evidence.
void checkDiagnosis(const Evidence& evidence, const RuleSet& rules = builtinReader().scanner().rules());
void checkFiles(std::span<const CollectedFile> files);

}  // namespace inquest::fuzz
