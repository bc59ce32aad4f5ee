#pragma once

#include <string>

#include "base/json.h"
#include "model/incident.h"

// What each channel is sent. Of a plan they carry only the steps: its changes and notes quote the workload's own words.
namespace inquest {

/// Empty without the dashboard's address.
std::string linkToIncident(const Incident& incident, std::string_view dashboard);

/// inquest.notification/v1. `body` is the incident as the API gives it.
JsonObject webhookMessage(const Incident& incident, const Json& body, const std::string& link, Instant now);
JsonObject slackMessage(const Incident& incident, const std::string& link);
JsonArray alertmanagerMessage(const Incident& incident, const std::string& link, Instant now);

}  // namespace inquest
