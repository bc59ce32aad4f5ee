#pragma once

#include <map>
#include <string>

#include "os/service_client.h"

namespace inquest {

/// The query with each "{name}" replaced by its value, escaped for the inside of a string.
std::string fillLogQuery(std::string query, const std::map<std::string, std::string>& values);

/// The last 20,000 lines between the two times, oldest first. Each starts with its time, and then `label`.
Result<std::string> fetchLogLines(const ServiceClient& loki, const std::string& query, Instant from, Instant to,
                                  std::string_view label = {});

}  // namespace inquest
