#include "base/text.h"
#include "execute/retry/pod_slots.h"
#include "execute/retry/workload_copy.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "kubernetes/kubeconfig.h"
#include "kubernetes/nodes.h"
#include "kubernetes/object_facts.h"
#include "os/settings_file.h"
#include "readers/rule_samples.h"
#include "readers/slurm/slurm_conf.h"
#include "readers/structured_text.h"
#include "remedy/declaration.h"
#include "remedy/program.h"
#include "remedy/retry_planner.h"
#include "remedy/slurm/resubmission.h"
#include "report/rule_pages.h"
#include "rules/rule_codec.h"

namespace inquest::fuzz {
namespace {

Adaptation sampleAdaptation() {
  return {.settings = {{{.argument = "--batch-size"}, "4"}, {{.variable = "ACCUMULATION"}, "2"}},
          .avoidedNodes = {"gpu-004"},
          .memory = int64_t{1} << 36U};
}

void readObjectFacts(const Json& object) {
  stubOf(referenceTo(object), "ml");
  ownerOf(object);
  ownerHasEnded(object);
  timeOfEvent(object);
  endOfPod(object);
  deletionOf(object);
  restartsOf(object);
  claimsOf(object);
  acceleratorsOf(object);
  inquest::programOf(object);
  askedGpuTypeOf(object);
  isSelectedBy(object, object);
  acceleratorCapacityOf(object);
}

}  // namespace

void fuzzRules(std::string_view yaml) {
  const RuleFile file = parseRuleFile("site.yaml", std::string(yaml));
  RuleBook book;
  addRuleFiles(book, {file}, /*fromSite=*/true);
  if (!file.problems.empty() || book.rules.empty()) return;
  // The decoder reads only what the same build has encoded.
  const std::string encoded = encodeRuleBook(book);
  require(encodeRuleBook(decodeRuleBook(encoded)) == encoded, "rules survive their encoding");
  ruleListAsText(book.rules, {});
  const RuleSet rules(std::move(book));
  checkSamples(file, BlockScanner(rules));
}

void fuzzSettings(std::string_view yaml) {
  const std::string folder = folderWith({{{"config.yaml", std::string(yaml)}}});
  static_cast<void>(loadSettings({.config = folder + "/config.yaml", .node = "gpu01"},
                                 [](const std::string&) { return std::vector<std::string>{"h100"}; }));
}

void fuzzKubeconfig(std::string_view yaml) {
  // With no slash but those of a URL's scheme, and no escape, it can name no file outside its own folder.
  std::string text(yaml);
  for (size_t at = 0; (at = text.find_first_of("/\\", at)) != std::string::npos; ++at) {
    if (at > 0 && text.compare(at - 1, 3, "://") == 0) {
      ++at;
    } else {
      text[at] = '_';
    }
  }
  KubernetesSettings settings;
  settings.kubeconfig = folderWith({{{"config", text}, {"ca.crt", "certificate"}}}) + "/config";
  static_cast<void>(loadClusterAccess(settings));
}

void fuzzSlurmConf(std::string_view files) {
  const auto texts = filesIn(files);
  readSlurmNodeConfig("gpu01", textOfFile(texts, "slurm.conf"), textOfFile(texts, "gres.conf"));
}

void fuzzSubmission(std::string_view files) {
  const auto texts = filesIn(files);
  const std::string line = textOfFile(texts, "line");
  const std::string script = textOfFile(texts, "script");
  const RetryMark mark = markIn(line).value_or(RetryMark{"4182"});
  commentWith(line, mark);
  wrappedCommandOf(script);
  const auto submission =
      parseSubmitLine(line, {script, {{"job-name", "my job"}}, [](const std::string& word) { return word == "a.sh"; }});
  if (!submission) return;
  static_cast<void>(checkArguments(*submission));
  const Lineage lineage = lineageIn(line).value_or(Lineage());
  static_cast<void>(resubmissionOf(*submission, {"4182_3", "my job", "/work"}, sampleAdaptation(), lineage, mark));
}

void fuzzDeclaration(std::string_view files) {
  const auto texts = filesIn(files);
  const auto declaration = parseDeclaration(textOfFile(texts, "adapt.yaml"), "adapt.yaml");
  if (!declaration) return;
  RetrySubject subject{.declaration = *declaration, .memory = int64_t{1} << 36U, .mostMemory = 1, .gpus = 8};
  for (const CollectedFile& file : texts) {
    if (file.source == "word") subject.program.words.push_back(file.text);
  }
  const JsonObject run{{"checkpoint", JsonObject{{"path", "/ckpt/40"}, {"step", 40}}}};
  for (const Cause cause : {Cause::kGpuOom, Cause::kHostOom, Cause::kTimeLimit}) {
    const Json report = JsonObject{{"run", run}, {"verdict", JsonObject{{"cause", nameOf(cause)}}}};
    Program program = subject.program;
    static_cast<void>(applySettings(program, decideRetry(report, subject, Settings(), false).adaptation.settings));
  }
}

void fuzzWorkload(std::string_view yaml) {
  Json object = yaml.starts_with('{') ? parseJson(yaml) : parseYaml(yaml).value_or(Json());
  // The API server gives nothing else.
  if (!valueAt(object, "metadata").is_object()) return;
  readObjectFacts(object);
  Adaptation smaller{.gpus = 1, .gpuType = "L40S", .gpuLabel = "nvidia.com/gpu.product", .droppedVolume = "data"};
  for (const Adaptation& adaptation : {sampleAdaptation(), std::move(smaller)})
    static_cast<void>(copyWorkload(object, Json(), adaptation, lineageOfWorkload(object), ""));
  trimNode(object);
}

}  // namespace inquest::fuzz
