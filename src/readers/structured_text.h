#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/result.h"
#include "readers/document.h"

namespace inquest {

enum class Structure : uint8_t { kNone, kJson, kYaml, kNvidiaXml, kOwnReport };

struct Layout {
  Structure structure = Structure::kNone;
  /// Where the document starts, after any prompt above it.
  size_t offset = 0;
};

/// Whether a text looks like a document that some reader may know, by its start.
Layout layoutOf(std::string_view start);

using DocumentSink = std::function<void(const JsonDocument&)>;

// Each hands over the text's values one at a time, and a list item by item. Of a damaged value it hands over the part
// before the damage, notes a gap, and returns false.
bool splitJson(std::string_view text, size_t offset, Notes& notes, const DocumentSink& sink);
bool splitYaml(std::string_view text, size_t offset, Notes& notes, const DocumentSink& sink);

/// One small document, whose scalars all come out as texts.
Result<Json> parseYaml(std::string_view text);

constexpr size_t kDeepestDocument = 64;

}  // namespace inquest
