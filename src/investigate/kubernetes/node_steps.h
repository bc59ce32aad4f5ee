#pragma once

#include "investigate/inquiry.h"
#include "kubernetes/workload.h"

// The steps of the triage order that look at nodes. Each adds its evidence, judges again, and notes itself.

namespace inquest {

/// Whether the verdict names a cause that no later step could trace further back.
bool isRootCause(const Report& report);
/// Notes a step by what it did to the verdict. `before` is the citation that the verdict had until then.
void noteStep(Inquiry& inquiry, std::string name, const Citation& before, const std::string& seen);

/// "gpu-1 is Ready, and offers 4 of 4 GPUs", or a count.
std::string describeNodes(std::span<const Json> nodes);

/// With `sharedSince`, their logs are cut to what a job's owner may see.
void inspectDaemons(const Cluster& cluster, std::span<const Json> nodes, std::optional<Instant> sharedSince,
                    Inquiry& inquiry);
void probeNodes(const Cluster& cluster, std::span<const Json> nodes, const std::string& space, const Request& request,
                Inquiry& inquiry);

}  // namespace inquest
