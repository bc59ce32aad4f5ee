#pragma once

#include <span>

#include "base/result.h"
#include "model/action.h"
#include "model/retry.h"

// Reading and changing the values that a declaration names in a command line or a shell script.
namespace inquest {

/// The number that the program is given, else its declared default. It fails if that is not one plain number.
Result<int64_t> numberOf(const Program& program, const Knob& knob);
bool isGiven(const Program& program, const Knob& knob);

/// An argument that is absent is added only to a plain command, since the place for it in a script would be a guess.
Result<std::vector<Change>> applySettings(Program& program, std::span<const KnobSetting> settings);

}  // namespace inquest
