#include "rules/rule_file.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "rules/advice_template.h"
#include "rules/expression.h"
#include "rules/yaml_documents.h"
#include "rules/yaml_fields.h"

namespace inquest {
namespace {

constexpr std::string_view kRulesSchema = "inquest.rules/v1";

using Names = std::set<std::string>;

Names verdictNames() {
  return {"rank", "node", "pci", "job", "uuid", "pod", "namespace", "daemon", "daemon_namespace"};
}

std::vector<Advice> parseAdvice(const YamlFields& owner, const Names& known) {
  std::vector<Advice> items;
  for (const YAML::Node& node : owner.list("advice")) {
    Advice advice;
    if (node.IsMap()) {
      const YamlFields fields(node, {"text", "kind", "command", "scheduler"}, owner.file());
      advice = {fields.requiredText("text"), fields.text("command"),
                fields.choice<ActionKind>("kind").value_or(ActionKind::kChange), fields.choice<Scheduler>("scheduler")};
    } else {
      advice.text = owner.textOf(node);
    }
    for (const std::string& name : placeholdersIn(advice.text + " " + advice.command)) {
      if (!known.contains(name)) owner.complain(node, fmt::format("{{{}}} is not a group of the pattern", name));
    }
    items.push_back(std::move(advice));
  }
  return items;
}

Kind defaultKind(Role role) {
  switch (role) {
    case Role::kCause: return Kind::kSpecific;
    case Role::kConsequence: return Kind::kLostPeer;
    case Role::kNoise: return Kind::kNoise;
    case Role::kContext: break;
  }
  return Kind::kPlacement;
}

void parseMeaning(const YamlFields& fields, Rule& rule) {
  if (!fields.has("role")) fields.complain("'role' is missing");
  const auto role = fields.choice<Role>("role");
  if (!role) return;
  rule.kind = fields.choice<Kind>("kind").value_or(defaultKind(*role));
  if (rule.role() != *role) {
    fields.complain(fields.node("kind"),
                    fmt::format("the kind {} belongs to the role {}", nameOf(rule.kind), nameOf(rule.role())));
  }
  const bool blames = role == Role::kCause || role == Role::kConsequence;
  if (blames != fields.has("cause")) {
    fields.complain(fmt::format("a {} rule {}", nameOf(*role), blames ? "needs a 'cause'" : "takes no 'cause'"));
  }
  const auto cause = fields.choice<Cause>("cause");
  if (cause == Cause::kHealthy) fields.complain(fields.node("cause"), "a harmless line has the role noise");
  rule.cause = cause.value_or(Cause::kHealthy);
  for (const YAML::Node& name : fields.list("explains")) {
    if (const auto explained = fields.choiceOf<Cause>(name, "cause")) rule.explains.push_back(*explained);
  }
  rule.fatal = fields.flag("fatal");
  rule.confirms = fields.flag("confirms");
  rule.advisory = fields.flag("advisory");
  rule.remedy = fields.choice<Remedy>("remedy");
  rule.scheduler = fields.choice<Scheduler>("scheduler");
}

void parseCodes(const YamlFields& fields, Rule& rule) {
  if (fields.has("xid") && fields.has("sxid")) fields.complain("a rule takes 'xid' or 'sxid', not both");
  if (!fields.has("xid") && !fields.has("sxid")) {
    if (fields.has("words")) fields.complain(fields.node("words"), "'words' needs 'xid' or 'sxid'");
    return;
  }
  rule.family = fields.has("xid") ? CodeFamily::kXid : CodeFamily::kSxid;
  rule.log = LogType::kKernel;
  for (const YAML::Node& code : fields.list(fields.has("xid") ? "xid" : "sxid")) {
    if (!code.IsScalar() || code.Scalar() != "any") rule.codes.push_back(fields.numberOf(code));
  }
  for (const YAML::Node& node : fields.list("words")) {
    const YamlFields test(node, {"word", "mask", "equals"}, fields.file());
    WordTest word{test.numberOf(test.node("word")), test.numberOf(test.node("mask")), {}};
    if (word.word == 0) test.complain("words are counted from 1");
    for (const YAML::Node& value : test.list("equals")) word.equals.push_back(test.numberOf(value));
    rule.words.push_back(std::move(word));
  }
}

std::string parseCondition(const YamlFields& fields, const char* key) {
  std::string expression = fields.text(key);
  if (const auto names = groupNames(expression); !names) fields.complain(fields.node(key), names.error().message);
  return expression;
}

/// Returns the names of the patterns' groups.
Names parsePatterns(const YamlFields& fields, Rule& rule) {
  Names groups;
  for (const YAML::Node& node : fields.list("pattern")) {
    Pattern pattern{fields.textOf(node), {}};
    if (pattern.expression.empty()) continue;
    const auto names = groupNames(pattern.expression);
    if (!names) {
      fields.complain(node, names.error().message);
      continue;
    }
    groups.insert(names->begin(), names->end());
    if (rule.family == CodeFamily::kNone) {
      const auto literals = requiredLiterals(pattern.expression);
      if (!literals) fields.complain(node, literals.error().message);
      pattern.literals = literals.value_or(std::vector<std::string>());
      if (rule.log == LogType::kKernel && !startsWithAny(pattern.expression, {"^", "(?i)^"})) {
        fields.complain(node, "a kernel pattern must begin with ^, so that quoted text cannot match");
      }
    }
    rule.patterns.push_back(std::move(pattern));
  }
  rule.unless = parseCondition(fields, "unless");
  rule.traceback = parseCondition(fields, "traceback");
  return groups;
}

void parseSamples(const YamlFields& fields, WrittenRule& written) {
  if (fields.has("samples")) {
    const YamlFields samples(fields.node("samples"), {"match", "no_match"}, fields.file());
    for (const YAML::Node& node : samples.list("match")) {
      written.mustMatch.push_back({samples.textOf(node), lineOf(node)});
    }
    for (const YAML::Node& node : samples.list("no_match")) {
      written.mustNotMatch.push_back({samples.textOf(node), lineOf(node)});
    }
  }
  if (!written.mustMatch.empty()) written.rule.example = written.mustMatch.front().text;
}

void parseRule(const YAML::Node& node, RuleFile& file) {
  const size_t earlierProblems = file.problems.size();
  const YamlFields fields(
      node, {"id",       "title",  "role",      "kind",        "cause",    "pattern", "unless",   "traceback",
             "log",      "xid",    "sxid",      "words",       "detector", "fatal",   "confirms", "advisory",
             "explains", "remedy", "scheduler", "explanation", "advice",   "source",  "samples"},
      file);
  if (!node.IsMap()) return;
  WrittenRule written;
  written.line = lineOf(node);
  Rule& rule = written.rule;
  rule.id = fields.requiredText("id");
  if (!std::ranges::all_of(rule.id, [](char c) { return isLower(c) || isDigit(c) || c == '.' || c == '_'; })) {
    fields.complain(fields.node("id"), "an id is made of lower-case letters, digits, '.' and '_'");
  }
  rule.title = fields.requiredText("title");
  rule.explanation = fields.requiredText("explanation");
  rule.source = fields.requiredText("source");
  rule.log = fields.choice<LogType>("log").value_or(LogType::kJob);
  rule.detector = fields.flag("detector");
  parseMeaning(fields, rule);
  parseCodes(fields, rule);
  Names names = parsePatterns(fields, rule);
  names.merge(verdictNames());
  rule.advice = parseAdvice(fields, names);
  parseSamples(fields, written);
  if (rule.detector == (!fields.list("pattern").empty() || rule.family != CodeFamily::kNone)) {
    fields.complain(rule.detector ? "a detector has no pattern" : "'pattern' is missing");
  }
  if (file.problems.size() == earlierProblems) file.rules.push_back(std::move(written));
}

void parseGuide(const YAML::Node& node, RuleFile& file) {
  const YamlFields fields(node, {"cause", "title", "explanation", "advice"}, file);
  if (!fields.has("cause")) fields.complain("'cause' is missing");
  file.guides.push_back({fields.choice<Cause>("cause").value_or(Cause::kHealthy), fields.requiredText("title"),
                         fields.requiredText("explanation"), parseAdvice(fields, verdictNames())});
}

void parseDraDriver(const YAML::Node& node, RuleFile& file) {
  const YamlFields fields(node,
                          {"driver", "accelerators", "uuid", "parent_uuid", "pci", "model", "driver_version",
                           "xid_taint", "lost_taint", "health_service", "withdraws", "detects", "source"},
                          file);
  const auto names = [&](const char* key) {
    std::vector<std::string> texts;
    for (const YAML::Node& name : fields.list(key)) texts.push_back(fields.textOf(name));
    return texts;
  };
  file.draDrivers.push_back({fields.requiredText("driver"), !fields.has("accelerators") || fields.flag("accelerators"),
                             names("uuid"), names("parent_uuid"), names("pci"), names("model"), names("driver_version"),
                             fields.text("xid_taint"), fields.text("lost_taint"), fields.flag("health_service"),
                             fields.flag("withdraws"), fields.text("detects")});
}

void parseDocument(const YAML::Node& document, RuleFile& file) {
  const YamlFields fields(document, {"schema", "rules", "causes", "dra_drivers"}, file);
  if (!document.IsMap()) return;
  if (const std::string schema = fields.text("schema"); schema != kRulesSchema) {
    fields.complain(fields.node("schema"), schema.empty()
                                               ? fmt::format("the file must have 'schema: {}'", kRulesSchema)
                                               : fmt::format("this inquest reads {}, not {}", kRulesSchema, schema));
    return;
  }
  for (const YAML::Node& node : fields.list("rules")) parseRule(node, file);
  for (const YAML::Node& node : fields.list("causes")) parseGuide(node, file);
  for (const YAML::Node& node : fields.list("dra_drivers")) parseDraDriver(node, file);
}

}  // namespace

std::string RuleProblem::text() const { return fmt::format("{}:{}: {}", file, line, message); }

RuleFile parseRuleFile(std::string name, std::string yaml) {
  if (!contains(yaml, "\n")) std::ranges::replace(yaml, '\r', '\n');
  RuleFile file;
  file.name = std::move(name);
  try {
    for (const YAML::Node& document : loadYamlDocuments(yaml)) {
      if (!document.IsNull()) parseDocument(document, file);
    }
  } catch (const YAML::Exception& error) {
    file.problems.push_back({file.name, std::max(error.mark.line, 0) + 1, "not valid YAML: " + error.msg});
  }
  return file;
}

std::vector<RuleProblem> addRuleFiles(RuleBook& book, const std::vector<RuleFile>& files, bool fromSite) {
  std::vector<RuleProblem> problems;
  std::map<std::string, std::string> definedAt;
  std::vector<Rule> added;
  for (const RuleFile& file : files) {
    problems.insert(problems.end(), file.problems.begin(), file.problems.end());
    for (const WrittenRule& written : file.rules) {
      const auto [first, isNew] = definedAt.emplace(written.rule.id, fmt::format("{}:{}", file.name, written.line));
      if (!isNew) {
        problems.push_back({file.name, written.line, fmt::format("{} is also at {}", first->first, first->second)});
        continue;
      }
      added.push_back(written.rule);
      added.back().fromSite = fromSite;
    }
    book.draDrivers.insert(book.draDrivers.begin(), file.draDrivers.begin(), file.draDrivers.end());
    for (const CauseGuide& guide : file.guides) {
      std::erase_if(book.guides, [&](const CauseGuide& old) { return old.cause == guide.cause; });
      book.guides.push_back(guide);
    }
  }
  std::erase_if(book.rules, [&](const Rule& old) { return definedAt.contains(old.id); });
  // In front, because the first Xid rule that fits wins.
  book.rules.insert(book.rules.begin(), added.begin(), added.end());
  return problems;
}

}  // namespace inquest
