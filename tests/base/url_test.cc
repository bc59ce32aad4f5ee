#include "base/url.h"

#include <random>

#include <gtest/gtest.h>

#include "base/text.h"
#include "base/text_ends.h"

namespace inquest {
namespace {

TEST(Url, AnyBytesComeBackFromAQuery) {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::string value(1 + random() % 12, '\0');
    for (char& c : value) c = static_cast<char>(random());
    const Query query{{"a", value}, {"b", "x"}};
    EXPECT_EQ(parseUrl("http://host/path" + formatQuery(query))->query, query);
  }
}

TEST(Url, TheBaseHoldsNoSecret) {
  const Url url = parseUrl("HTTPS://me:p%40ss@[::1]:8443/prefix/?token=abc#top").value();
  EXPECT_EQ(url.base(), "https://[::1]:8443/prefix");
  EXPECT_EQ(urlDecoded(url.user), "me:p@ss");
  EXPECT_TRUE(url.isLoopback());
  EXPECT_FALSE(parseUrl("http://127.0.0.1.example.com")->isLoopback());
  EXPECT_FALSE(parseUrl("file:///etc/passwd"));
}

TEST(TextEnds, KeepsWholeLinesOfBothEndsAndCountsTheRest) {
  constexpr int kLines = 5000;
  std::string text;
  for (int line = 0; line < kLines; ++line) text += std::to_string(line) + '\n';
  for (const size_t part : {size_t{1}, size_t{777}, text.size()}) {
    TextEnds ends(1000);
    for (size_t at = 0; at < text.size(); at += part) ends.add(std::string_view(text).substr(at, part));
    const std::string kept = ends.finish();
    int64_t next = 0;
    for (const std::string_view line : split(trim(kept), '\n')) {
      if (line.starts_with("[inquest cut ")) {
        next += parseInteger(split(line, ' ')[2]).value();
      } else {
        EXPECT_EQ(parseInteger(line), next++);
      }
    }
    EXPECT_EQ(next, kLines);
    EXPECT_LT(kept.size(), 1050);
  }
  EXPECT_EQ(endsOf("short\n", 1000), "short\n");
}

}  // namespace
}  // namespace inquest
