#pragma once

#include <string>
#include <string_view>

namespace inquest::fuzz {

/// The text with one number, time, word, value or line changed, most often to an extreme one. Changed bytes mostly
/// give a syntax error, and so seldom reach the code that uses what was parsed.
std::string withChangedToken(std::string_view text, unsigned seed);

}  // namespace inquest::fuzz
