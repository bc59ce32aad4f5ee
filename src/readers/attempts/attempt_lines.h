#pragma once

#include <vector>

#include "base/byte_stream.h"
#include "base/json.h"
#include "model/fleet.h"

namespace inquest {

JsonObject pastAttemptAsJson(const PastAttempt& attempt);
/// The error names the field.
Result<PastAttempt> pastAttemptOf(const Json& json);

/// JSON Lines in UTF-8. Of lines with the same run, attempt and start, the last counts. An error names its line.
Result<std::vector<PastAttempt>> readAttemptLines(ByteStream& text, size_t mostAttempts = 10'000'000);

/// In the order of their runs and starts.
void dropRepeatedAttempts(std::vector<PastAttempt>& attempts);

}  // namespace inquest
