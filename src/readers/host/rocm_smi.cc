#include <map>

#include "base/cursor.h"
#include "base/words.h"
#include "readers/host/amd_gpu.h"
#include "readers/host/host_formats.h"
#include "readers/host/tool_line.h"

namespace inquest {
namespace {

struct RocmSmiListing {
  std::map<int, AmdGpu> gpus;
  /// The GPU whose table of blocks is being read.
  std::optional<int> inRasTable;
};

/// "GPU[0] : PCI Bus: 0000:83:00.0", or "GPU[0]: RAS INFO" above a table.
bool readRocmSmiField(const ToolLine& line, uint64_t number, RocmSmiListing& listing) {
  Cursor cursor(line.text);
  int index = 0;
  if (!cursor.take("GPU[") || !cursor.takeNumber(index) || !cursor.take(']')) return false;
  cursor.skipBlanks();
  cursor.take(':');
  listing.inRasTable = contains(cursor.rest(), "RAS INFO") ? std::optional(index) : std::nullopt;
  const auto [key, value] = ToolLine(cursor.rest()).keyAndValue();
  if (key == "PCI Bus") listing.gpus[index].take({}, "bdf", value, number);
  if (equalsIgnoringCase(key, "card series") && !value.starts_with("0x"))
    listing.gpus[index].take({}, "market_name", value, number);
  return true;
}

void readRocmSmi(std::span<const NumberedLine> lines, Notes& notes) {
  std::map<std::string_view, RocmSmiListing> listings;
  for (const NumberedLine& numbered : lines) {
    const ToolLine line(numbered.text);
    RocmSmiListing& listing = listings[line.label];
    if (readRocmSmiField(line, numbered.number, listing) || !listing.inRasTable) continue;
    if (line.text.starts_with("==")) {
      listing.inRasTable.reset();
      continue;
    }
    // Block, status, correctable errors, uncorrectable errors. A block that is off has counted nothing.
    const std::vector<std::string_view> words = wordsOf(line.text);
    if (words.size() == 4 && words[1] == "ENABLED")
      listing.gpus[*listing.inRasTable].take(lowerCased(words[0]), "uncorrectable_count", words[3], numbered.number);
  }
  for (const auto& [label, listing] : listings) {
    for (const auto& [index, gpu] : listing.gpus) gpu.addTo(notes, index, nodeOfToolLabel(label));
  }
}

}  // namespace

TextReader rocmSmiReader() { return {{"ras info", ": pci bus: ", ": card series:"}, readRocmSmi}; }

}  // namespace inquest
