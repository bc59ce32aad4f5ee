// A few bytes of input must not stand for a great deal of memory.

#include <gtest/gtest.h>

#include "bundle/bundle.h"
#include "investigate/recording/run_logs.h"
#include "readers/structured_text.h"
#include "rules/yaml_documents.h"

namespace inquest {
namespace {

std::string yamlThatRepeats(const std::string& value, int times) {
  std::string yaml = "first: &a " + value + "\nrest: [";
  for (int time = 0; time < times; ++time) yaml += "*a,";
  return yaml + "]\n";
}

TEST(Expansion, AliasesMayRepeatALongTextOnlySoOften) {
  const std::string text(1000, 'x');
  EXPECT_TRUE(parseYaml(yamlThatRepeats(text, 20)));
  EXPECT_FALSE(parseYaml(yamlThatRepeats(text, 300)));
  EXPECT_FALSE(parseYaml(yamlThatRepeats("{" + text + ": 1}", 300)));
}

TEST(Expansion, AliasesInARuleFileAreLimitedToo) {
  const std::string text(1000, 'x');
  EXPECT_NO_THROW(loadYamlDocuments(yamlThatRepeats(text, 20)));
  EXPECT_THROW(loadYamlDocuments(yamlThatRepeats("[{a: " + text + "}]", 300)), YAML::Exception);
  EXPECT_THROW(loadYamlDocuments("&a [*a]"), YAML::Exception);
}

TEST(Expansion, AJobsOwnMarkOfACutIsNotPaddedToGigabytes) {
  Bundle bundle;
  bundle.artifacts = {{"job.log", "a\n[inquest cut 2 lines]\nb\n[inquest cut 3000000000 lines]\n", "job", true}};
  std::vector<RunLog> logs;
  addLogsOf(bundle, {}, logs);
  EXPECT_TRUE(*logs.at(0).text == "a\n\n\nb\n[inquest cut 3000000000 lines]\n");
}

}  // namespace
}  // namespace inquest
