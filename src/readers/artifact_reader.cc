#include "readers/artifact_reader.h"

#include <fmt/format.h>

#include "base/text.h"
#include "readers/attempts/precedents_document.h"
#include "readers/flight/flight_readers.h"
#include "readers/flight/pickle.h"
#include "readers/host/host_readers.h"
#include "readers/kubernetes/kubernetes_readers.h"
#include "readers/log_reader.h"
#include "readers/look/look.h"
#include "readers/nvidia/nvidia_readers.h"
#include "readers/recorded/polyaxon_document.h"
#include "readers/recorded/run_document.h"
#include "readers/recorded/usage_document.h"
#include "readers/slurm/capacity.h"
#include "readers/slurm/slurm_readers.h"
#include "readers/snapshot/snapshot.h"
#include "readers/source_name.h"
#include "readers/structured_text.h"
#include "readers/text_decoder.h"

namespace inquest {
namespace {

constexpr size_t kLayoutSample = size_t{32} << 10U;

std::vector<TextReader> allTextReaders() {
  std::vector<TextReader> all;
  for (const auto& some : {kubernetesTextReaders(), slurmTextReaders(), nvidiaTextReaders(), hostTextReaders()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

bool readJsonValue(const JsonDocument& document, Notes& notes) {
  if (readSnapshot(document, notes) || readLook(document, notes) || readRunDocument(document, notes) ||
      readPolyaxonDocument(document, notes) || readUsage(document, notes) || readCapacity(document, notes) ||
      readPrecedents(document, notes) || readKubernetesObject(document, notes) || readSlurmJson(document, notes) ||
      readNvidiaJson(document, notes) || readAmdJson(document, notes))
    return true;
  notes.log().flight = readFlightRecord(document.value, notes.log().source);
  return notes.log().flight.has_value();
}

Log emptyLogNamed(std::string source) {
  Log log = logNamed(std::move(source));
  log.segments.emplace_back();
  log.isDocument = true;
  return log;
}

}  // namespace

ArtifactReader::ArtifactReader(const RuleSet& rules, size_t threads)
    : textReaders_(allTextReaders()), scanner_(rules, textReaders_), threads_(threads) {}

void ArtifactReader::readPickle(PeekableStream& bytes, std::string source, Evidence& evidence, Excerpt* excerpt) const {
  Log log = emptyLogNamed(std::move(source));
  const auto dump = parsePickle(bytes.peek(kLargestDocument));
  if (dump) log.flight = readFlightRecord(*dump, log.source);
  if (!log.flight) {
    Notes(scanner_.rules(), log, evidence.gaps)
        .addGap(1, dump ? "a pickle, but no flight-recorder dump" : dump.error().message);
    return;
  }
  // As JSON it can be read by a person, and redacted.
  if (excerpt != nullptr) excerpt->keepWhole(formatJson(*dump));
  evidence.logs.push_back(std::move(log));
}

/// False if the line rules should see the text too.
bool ArtifactReader::readDocument(PeekableStream& text, const std::string& source, Evidence& evidence,
                                  Excerpt* excerpt) const {
  const Layout layout = layoutOf(text.peek(kLayoutSample));
  if (layout.structure == Structure::kNone || layout.structure == Structure::kOwnReport)
    return layout.structure == Structure::kOwnReport;
  const std::string_view whole = text.peek(kLargestDocument);
  Log log = emptyLogNamed(source);
  std::vector<Gap> gaps;
  Notes notes(scanner_.rules(), log, gaps);
  bool known = false;
  bool sound = true;
  if (layout.structure == Structure::kNvidiaXml) {
    known = readNvidiaSmiXml(whole, notes);
  } else {
    const auto sink = [&](const JsonDocument& document) { known = readJsonValue(document, notes) || known; };
    sound = (layout.structure == Structure::kJson ? splitJson : splitYaml)(whole, layout.offset, notes, sink);
  }
  // A log may begin with a configuration in YAML, which is no damaged object.
  if (!known && !containsAny(whole.substr(0, kLayoutSample), {"apiVersion", "<nvidia_smi_log"})) return false;
  if (whole.size() == kLargestDocument)
    gaps = {
        {source, fmt::format("only its first {} MB were read, the limit for a document", kLargestDocument >> 20U), {}}};
  evidence.gaps.insert(evidence.gaps.end(), gaps.begin(), gaps.end());
  if (known) evidence.logs.push_back(std::move(log));
  if (!known || (!sound && layout.structure == Structure::kYaml)) return false;
  if (excerpt != nullptr) excerpt->keepWhole(whole);
  return true;
}

void ArtifactReader::read(Artifact artifact, Evidence& evidence, Excerpt* excerpt) const {
  auto bytes = std::make_unique<PeekableStream>(std::move(artifact.bytes));
  if (bytes->peek(1) == "\x80" && looksLikeFlightPickle(bytes->peek(kLayoutSample))) {
    readPickle(*bytes, std::move(artifact.source), evidence, excerpt);
    return;
  }
  PeekableStream text(decodeText(std::move(bytes)));
  // They are for people, and would pass for tracebacks.
  if (const std::string_view name = baseName(artifact.source); name.starts_with("dump-") && contains(name, ".stacks")) {
    if (excerpt != nullptr) excerpt->keepWhole(text.peek(kLargestDocument));
    evidence.logs.push_back(emptyLogNamed(std::move(artifact.source)));
    return;
  }
  if (readDocument(text, artifact.source, evidence, excerpt)) return;
  const size_t logsBefore = evidence.logs.size();
  readLog(text, artifact.source, {scanner_, textReaders_, threads_, excerpt}, evidence);
  if (evidence.logs.size() > logsBefore && evidence.logs.back().writer >= Writer::kWellDaemon)
    confineToNode(evidence.logs.back());
}

}  // namespace inquest
