#pragma once

#include "readers/document.h"

namespace inquest {

/// Reads inquest.look/v1, which docs/bundle.md describes. False for any other document.
bool readLook(const JsonDocument& document, Notes& notes);

/// Makes what a node's daemon or a probe printed into evidence on that node, and never into a failure of the run.
void confineToNode(Log& log);

// Its parts.
void readLookVolumes(const JsonDocument& document, Look& look, const std::string& source);
void readLookPools(const JsonDocument& document, Notes& notes);
void readLookNodes(const JsonDocument& document, Notes& notes);

}  // namespace inquest
