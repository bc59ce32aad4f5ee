#pragma once

#include <string>

#include "investigate/investigate.h"

namespace inquest {

/// Writes the ticket for the hardware fault that the target shows, and an anonymized bundle beside it. Gives the
/// ticket's path. It fails if there is no such fault.
Result<std::string> writeVendorTicket(const Request& request, const std::string& folder);

}  // namespace inquest
