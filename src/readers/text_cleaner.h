#pragma once

#include <string>

namespace inquest {

/// Rewrites a block of lines as a person would see them: without escape sequences, NULs and byte-order marks, and
/// with the JSON and the partial lines of container runtimes and the journal unwrapped. Line numbers stay the same.
void cleanText(std::string& block);

/// Only the escape sequences, NULs and byte-order marks.
void dropEscapes(std::string& block);

}  // namespace inquest
