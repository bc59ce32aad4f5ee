#include "rules/literal_scanner.h"

#include <random>

#include <gtest/gtest.h>

#include "base/text.h"

namespace inquest {

TEST(LiteralScanner, FindsWhatAPlainSearchFinds) {
  std::mt19937 random(1);
  const auto draw = [&](size_t length, std::string_view alphabet) {
    std::string text(length, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    return text;
  };
  size_t total = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<std::string> literals(30);
    for (std::string& literal : literals) literal = draw(LiteralScanner::kShortestLiteral + random() % 16, "ab [");
    std::string text;
    for (int part = 0; part < 40; ++part)
      text += draw(random() % 20, "abAB [{\n\xe1") + literals[random() % literals.size()];
    for (char& c : text) c = c == 'a' && random() % 4 == 0 ? 'A' : c;

    std::vector<LiteralHit> expected;
    const std::string lowered = lowerCased(text);
    for (uint32_t start = 0; start < text.size(); ++start) {
      for (uint32_t literal = 0; literal < literals.size(); ++literal) {
        if (lowered.compare(start, literals[literal].size(), literals[literal]) == 0)
          expected.push_back({start, literal});
      }
    }
    std::vector<LiteralHit> hits;
    LiteralScanner(literals, round % 2 == 0 ? "" : text).scan(text, hits);
    ASSERT_EQ(hits, expected) << "round " << round;
    total += hits.size();
  }
  EXPECT_GE(total, 1600U);
}

}  // namespace inquest
