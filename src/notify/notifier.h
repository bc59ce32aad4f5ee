#pragma once

#include <string>
#include <vector>

#include "model/incident.h"

namespace inquest {

/// "webhook", "slack" and "alertmanager", as far as they are configured.
std::vector<std::string> notificationChannels(const Settings& settings);

/// `body` is the incident as the API gives it. An error may pass, so the caller tries again.
Result<void> sendNotification(const std::string& channel, const Incident& incident, const Json& body,
                              const Settings& settings);

}  // namespace inquest
