#pragma once

#include "os/http/http_server.h"
#include "server/access.h"

namespace inquest {

/// The health history of a node, or of one device, as far as the caller may see it.
HttpReply placeView(Site& site, Access& access, const Caller& caller, const std::string& node,
                    const std::string& device);

}  // namespace inquest
