#pragma once

#include "os/http/http_server.h"
#include "server/access.h"

namespace inquest {

JsonObject recordAsJson(Site& site, const RunRecord& run);

/// A page of the runs that the caller may see.
HttpReply listRunsFor(Site& site, Access& access, const Caller& caller, const Query& asked);

}  // namespace inquest
