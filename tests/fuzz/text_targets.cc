#include "base/quantity.h"
#include "base/text.h"
#include "base/text_ends.h"
#include "base/url.h"
#include "files/content.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "kubernetes/pod_logs.h"
#include "polyaxon/run_name.h"
#include "readers/line_prefix.h"
#include "readers/progress_line.h"
#include "readers/prometheus_line.h"
#include "readers/slurm/host_list.h"
#include "readers/source_name.h"
#include "readers/structured_text.h"
#include "readers/text_cleaner.h"
#include "readers/text_decoder.h"
#include "readers/traceback_line.h"
#include "redact/anonymizer.h"
#include "redact/redact.h"
#include "rules/advice_template.h"
#include "rules/xid_line.h"
#include "slurm/output_files.h"

namespace inquest::fuzz {
namespace {

bool hasAsManyLines(std::string_view text, std::string_view other) {
  return std::ranges::count(text, '\n') == std::ranges::count(other, '\n');
}

void parseMessage(std::string_view message) {
  parseProgress(message);
  require(endOfProgressBar(message).value_or(0) <= message.size(), "a progress bar ends inside its line");
  if (const auto xid = parseXidLine(message)) xidWords(xid->detail);
  if (const auto frame = parseFrame(message)) {
    frame->text();
    frame->inLibrary();
    frame->isProgramRoot();
  }
  parseExceptionLine(message);
  parseTerminateLine(message);
  for (const auto test : {isTracebackHeader, isChainMarker, isBoxed, isNativeFrame, isQuotedCode, readsAsWarning})
    test(message);
}

}  // namespace

void fuzzLine(std::string_view text) {
  const PrefixedLine line = parsePrefixes(text.substr(0, text.find('\n')));
  line.subject();
  parseMessage(line.message);
  parsePrometheusLine(text);
  layoutOf(text);
  contentOf(text);
  isSourceCode(text, "file");
  lastTimeIn(text);
  joinedLogs(std::string(text.substr(0, text.size() * 2 / 3)), text.substr(text.size() / 3));
  endsOf(text, 64);
  decodeText(std::string(text));
  std::string block = std::string(text) + '\n';
  cleanText(block);
  require(hasAsManyLines(block, std::string(text) + '\n'), "cleaning keeps the lines' numbers");
}

void fuzzValue(std::string_view text) {
  constexpr size_t kMostHosts = 500;
  const std::string whole(text);
  // An offset can move a time out of the years that are read.
  if (const auto time = instantAt(Json(text), ""); time >= Instant() && time <= kNow)
    require(instantAt(Json(formatRfc3339(*time)), "") == time, "a time that was written can be read");
  if (const auto span = parseSpan(text)) formatSpan(*span);
  if (const auto bytes = parseBytes(text)) require(parseBytes(formatBytes(*bytes)) >= bytes, "a size is rounded up");
  if (const auto url = parseUrl(text)) url->isLoopback();
  require(urlDecoded(urlEncoded(text)) == text, "a text survives a URL");
  base64Decoded(text);
  const std::string pci = canonicalPci(text);
  require(canonicalPci(pci) == pci, "a canonical address stays as it is");
  pciOfBusId(text);
  deviceOfPluginId(text);
  if (const auto hosts = expandHostList(text, kMostHosts))
    require(hosts->size() <= kMostHosts, "a host list keeps to its limit");
  logNamed(whole);
  static_cast<void>(parsePolyaxonTarget(text));
  placeholdersIn(text);
  fillTemplate(text, {{"node", whole}}, Quoting::kShell);
  slurmInstant(text);
  indexesIn(text);
  outputGlobOf(text, attemptWithRawId(text, "4182"));
  const std::string shown = printable(text);
  require(printable(shown) == shown && wellFormed(shown) == shown, "printable text stays as it is");
}

void fuzzRedaction(std::string_view text) {
  const std::string redacted = redactSecrets(text);
  require(hasAsManyLines(redacted, text), "redaction keeps the lines' numbers");
  // Where quotes do not pair up, a second pass may hide more.
  if (!parseJson(text).is_object()) return;
  require(parseJson(redacted).is_object(), "redacted JSON stays valid");
  require(redactSecrets(redacted) == redacted, "a second redaction changes nothing");
}

void fuzzAnonymizer(std::string_view text) {
  Anonymizer anonymizer;
  anonymizer.learn(text);
  anonymizer.learnHost(text.substr(0, text.find_first_of(" \n\"{")));
  const std::string changed = anonymizer.apply(text);
  require(hasAsManyLines(changed, text), "anonymizing keeps the lines' numbers");
  require(!parseJson(text).is_object() || parseJson(changed).is_object(), "anonymized JSON stays valid");
}

}  // namespace inquest::fuzz
