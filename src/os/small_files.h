#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "os/descriptor.h"

// State and system files. Each error names its path.

namespace inquest {

constexpr size_t kLargestStateFile = size_t{64} << 20U;

/// A regular file, whole. A pipe or a device is refused, since it could block.
Result<std::string> readRegularFile(const std::string& path, size_t limit = kLargestStateFile);
/// The same, if only root or this user can have written it.
Result<std::string> readTrustedFile(const std::string& path);

/// The file appears whole or not at all, and only its owner can read it.
Result<void> replaceFile(const std::string& path, std::string_view bytes);

/// With its parents. A folder that exists is left as it is.
Result<void> makeFolder(const std::string& path, mode_t mode);
/// Whether it is this user's, is no link, and nobody else can write to it.
bool isOwnFolder(const std::string& path);
/// Makes the folder for this user alone, and refuses one that someone else made first.
Result<void> makeOwnFolder(const std::string& path);

/// Sorted; empty if it cannot be read.
std::vector<std::string> namesIn(const std::string& folder);
std::optional<Instant> modificationTime(const std::string& path);
void setModificationTime(const std::string& path, Instant time);

/// Held until the descriptor closes or the process ends. No child inherits it.
Result<Descriptor> lockFile(const std::string& path, Duration patience);

}  // namespace inquest
