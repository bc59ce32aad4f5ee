#pragma once

#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "base/text.h"

namespace inquest {

/// The runs of text between blanks.
inline std::vector<std::string_view> wordsOf(std::string_view line) {
  std::vector<std::string_view> words;
  for (Cursor cursor(trim(line)); !cursor.atEnd(); cursor.skipBlanks())
    words.push_back(cursor.takeWhile([](char c) { return !isBlank(c); }));
  return words;
}

}  // namespace inquest
