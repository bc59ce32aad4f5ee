#include "rules/rule_file.h"

#include <gtest/gtest.h>

#include "diagnosis/diagnose.h"
#include "readers/artifact_reader.h"
#include "rules/builtin_rules.h"

namespace inquest {
namespace {

TEST(RuleFile, AStrayCommaIsAProblemOnItsLine) {
  const RuleFile file = parseRuleFile("site.yaml", "schema: inquest.rules/v1\n---\n, a\n");
  ASSERT_EQ(file.problems.size(), 1U);
  EXPECT_EQ(file.problems.front().text(), "site.yaml:3: not valid YAML: no value can start like this");
}

TEST(RuleFile, EmptyDocumentsAreNoProblem) {
  EXPECT_TRUE(parseRuleFile("site.yaml", "---\n---\n...\n---\nschema: inquest.rules/v1\n---\n").problems.empty());
}

TEST(RuleFile, APatternMayReplaceTheRuleForUnknownExceptions) {
  const RuleFile file = parseRuleFile("site.yaml", R"(schema: inquest.rules/v1
rules:
  - {id: python.exception, title: Purged, role: cause, cause: storage_io, pattern: was purged, explanation: e, source: s}
)");
  RuleBook book = builtinRules();
  ASSERT_TRUE(addRuleFiles(book, {file}, /*fromSite=*/true).empty());
  const RuleSet rules(std::move(book));
  Evidence evidence;
  ArtifactReader(rules, 1).read({"job.log", std::make_unique<MemoryStream>("/data was purged\n")}, evidence);
  EXPECT_EQ(diagnose(sortIntoRuns(evidence.logs).at(0), rules, {}).verdict.title, "Purged");
}

}  // namespace
}  // namespace inquest
