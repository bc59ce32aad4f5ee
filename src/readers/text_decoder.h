#pragma once

#include <memory>

#include "base/byte_stream.h"

namespace inquest {

/// Text in UTF-8 or UTF-16, with or without a byte-order mark, as UTF-8 with none. If it is under 16 MB and its lines
/// end with returns alone, those become line feeds.
std::unique_ptr<ByteStream> decodeText(std::unique_ptr<ByteStream> bytes);

/// The same for a small text in memory.
std::string decodeText(const std::string& bytes);

}  // namespace inquest
