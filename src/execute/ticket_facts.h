#pragma once

#include "bundle/bundle.h"
#include "model/settings.h"
#include "report/vendor_ticket.h"

namespace inquest {

/// From the evidence, the node's own records where this machine has them, and the server's runs.
VendorTicket ticketFor(const Verdict& verdict, const Report& report, const Bundle& evidence, const Settings& settings);

}  // namespace inquest
