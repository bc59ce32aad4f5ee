#include <archive.h>
#include <archive_entry.h>

#include <ranges>

#include "base/text.h"
#include "bundle/bundle.h"
#include "files/file_collector.h"
#include "fleet/fleet_report.h"
#include "fleet/precedents.h"
#include "fleet/suspects.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "readers/attempts/attempt_lines.h"
#include "readers/flight/flight_readers.h"
#include "readers/flight/pickle.h"
#include "readers/host/host_readers.h"
#include "readers/kubernetes/kubernetes_readers.h"
#include "readers/nvidia/nvidia_readers.h"
#include "readers/slurm/slurm_readers.h"
#include "readers/source_name.h"
#include "report/fleet_text.h"
#include "report/suspects_report.h"

namespace inquest::fuzz {
namespace {

/// A few bytes can stand for gigabytes, which would only take time.
void readStartOf(ByteStream& stream) {
  constexpr int kMostReads = 16;
  std::vector<char> block(size_t{64} << 10U);
  for (int reads = 0; reads < kMostReads && stream.read(block).value_or(0) > 0;) ++reads;
}

std::string tarOf(std::span<const CollectedFile> files) {
  std::string bytes;
  const auto append = [](archive* /*out*/, void* text, const void* part, size_t size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(part), size);
    return static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive, decltype(&archive_write_free)> out(archive_write_new(), archive_write_free);
  archive_write_set_format_ustar(out.get());
  archive_write_open(out.get(), &bytes, nullptr, append, nullptr);
  for (const auto& [name, text] : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(text));
    if (archive_write_header(out.get(), entry.get()) == ARCHIVE_OK)
      archive_write_data(out.get(), text.data(), text.size());
  }
  archive_write_close(out.get());
  return bytes;
}

}  // namespace

void fuzzEvidence(std::string_view files) { checkFiles(filesIn(files)); }

/// Without the scanner, which is most of the time of reading a small log.
void fuzzToolOutput(std::string_view text) {
  static const std::array readers = {kubernetesTextReaders(), slurmTextReaders(), nvidiaTextReaders(),
                                     hostTextReaders()};
  // Each line has memory of its own, so that the sanitizer sees a read past its end.
  const std::string clean = wellFormed(text);
  std::vector<std::vector<char>> copies;
  std::vector<NumberedLine> lines;
  for (const std::string_view line : split(clean, '\n')) {
    const std::vector<char>& copy = copies.emplace_back(line.begin(), line.end());
    lines.push_back({{copy.data(), copy.size()}, copies.size()});
  }
  Evidence evidence{{logNamed("tool.txt")}};
  Log& log = evidence.logs.front();
  log.segments.emplace_back();
  Notes notes(builtinReader().scanner().rules(), log, evidence.gaps);
  const std::string lower = lowerCased(clean);
  for (const TextReader& reader : readers | std::views::join) {
    if (std::ranges::any_of(reader.signatures, [&](std::string_view part) { return contains(lower, part); }))
      reader.read(lines, notes);
  }
  checkDiagnosis(evidence);
}

void fuzzPickle(std::string_view bytes) {
  looksLikeFlightPickle(bytes);
  const auto dump = parsePickle(bytes);
  if (!dump) return;
  readFlightRecord(*dump, "trace_3");
  formatJson(*dump);
}

void fuzzArchive(std::string_view bytes) {
  const std::string folder = folderWith({{{"input", std::string(bytes)}}});
  std::atomic<uint64_t> bytesRead = 0;
  FileCollector collector({{folder + "/input", "input", false}}, bytesRead);
  while (const auto artifact = collector.next()) readStartOf(*artifact->bytes);
}

void fuzzBundle(std::string_view files) {
  for (const CollectedFile& file : filesIn(files)) readStartOf(*restoreLineNumbers(file.text));
  const auto bundle = unpackBundle(std::make_unique<MemoryStream>(tarOf(filesIn(files))), "bundle");
  if (!bundle || !bundle->has_value()) return;
  const auto again = unpackBundle(std::make_unique<MemoryStream>(packBundle(**bundle).value()), "bundle");
  require(again && again->has_value() &&
              std::ranges::equal((*bundle)->artifacts, (*again)->artifacts, {}, &BundledFile::text, &BundledFile::text),
          "a bundle that was read can be written and read again");
}

void fuzzAttempts(std::string_view lines) {
  MemoryStream stream{std::string(lines)};
  const auto attempts = readAttemptLines(stream);
  if (!attempts || attempts->empty()) return;
  const PastAttempt& first = attempts->front();
  pastAttemptAsJson(first);
  precedentsOf(attempts->back(), *attempts);
  suspectsAsText(findSuspects(*attempts, "file"), {});
  if (const auto counts = countsFor(*attempts, Facet::kRecipe, first.recipe)) countsAsText(*counts, {});
  fleetAsText(fleetReport(*attempts, {}, "file", std::ranges::min(*attempts, {}, &PastAttempt::start).start,
                          std::ranges::max(*attempts, {}, &PastAttempt::end).end),
              {});
}

}  // namespace inquest::fuzz
