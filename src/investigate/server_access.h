#pragma once

#include "api/server_client.h"

namespace inquest {

/// Without a token of the server's own, a person or a pod is who Kubernetes says.
ServerClient serverFor(const Settings& settings);

}  // namespace inquest
