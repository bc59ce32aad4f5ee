#pragma once

#include "node/system_tree.h"
#include "os/descriptor.h"

namespace inquest {

/// The child's side. It answers each byte with a line of JSON, which has "gpus", or else "problem" and is the last.
/// Between the answers it writes a line with "xid" for each such event. It returns when the line closes.
void serveNvml(const std::string& library, const SystemTree& tree, const Descriptor& line);

}  // namespace inquest
