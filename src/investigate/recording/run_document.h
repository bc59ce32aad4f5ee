#pragma once

#include "store/recording/recording.h"

namespace inquest {

/// The devices of all parts. One that any part held is held.
std::vector<UsedDevice> devicesOf(const Recording& recording);

/// inquest.run/v1: the facts and marks of the whole run, and the ends, Xids and progress of one attempt.
JsonObject runDocumentOf(const Recording& recording, int attempt, Instant now);

std::vector<Absence> absencesIn(const Json& runDocument);

/// The folder that the citations of a part's files start with, for each part in turn.
std::vector<std::string> sourceFoldersOf(const Recording& recording);

}  // namespace inquest
