#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/byte_stream.h"
#include "base/json.h"
#include "base/result.h"
#include "base/time.h"
#include "model/gap.h"

namespace inquest {

struct BundledFile {
  /// The name that citations use.
  std::string source;
  std::string text;
  /// "job", "node" or "scheduler"; empty for a rule file.
  std::string author;
  bool isCut = false;
  /// inquest itself fetched it from the node or the scheduler, and no user had it in between.
  bool isCollected = false;
};

/// The evidence for a verdict, with all else that it takes to reach it again. docs/bundle.md gives the format.
struct Bundle {
  std::string programVersion;
  Instant now;
  std::string zoneName;
  /// At `now`, for a machine that does not know the zone's name.
  int zoneOffsetMinutes = 0;
  bool zoneWasGiven = false;
  bool isRedacted = false;
  bool isAnonymized = false;
  std::string modelRevision;
  /// Of a requeued job, whose evidence does not say which one it is of.
  std::optional<int> attempt;
  std::vector<BundledFile> artifacts;
  std::vector<BundledFile> ruleFiles;
  /// What could not be read when it was made.
  std::vector<Gap> gaps;

  // For people; not read back.
  JsonArray runs;
  std::string reportJson;
  std::string reportText;
};

constexpr size_t kLargestBundle = size_t{2} << 30U;
/// More than one diagnosis reads, from folders and archives together.
constexpr size_t kMostFilesOfBundle = 250'000;

/// The file appears whole or not at all.
Result<void> writeBundle(const std::string& path, const Bundle& bundle);

Result<void> writeBundleTo(int descriptor, const Bundle& bundle);
Result<std::string> packBundle(const Bundle& bundle);

/// Anyone can write a manifest, so its word on custody holds only for a bundle that comes straight from inquest's own
/// store or server.
enum class BundleOrigin : uint8_t { kAnyone, kOwnStore };

/// Nothing if the path is not a bundle. No name in it is ever used as a path.
Result<std::optional<Bundle>> readBundle(const std::string& path, BundleOrigin origin = BundleOrigin::kAnyone);
/// `path` is only for errors.
Result<std::optional<Bundle>> unpackBundle(std::unique_ptr<ByteStream> bytes, const std::string& path,
                                           BundleOrigin origin = BundleOrigin::kAnyone);

}  // namespace inquest
