#pragma once

#include "readers/document.h"

namespace inquest {

constexpr std::string_view kPolyaxonSchema = "inquest.polyaxon/v1";
constexpr std::string_view kPolyaxonFile = "polyaxon.json";

/// What Polyaxon knew of one attempt of a run: its statuses, its pods' nodes and its Polyaxonfile.
bool readPolyaxonDocument(const JsonDocument& document, Notes& notes);

}  // namespace inquest
