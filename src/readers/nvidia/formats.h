#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "readers/document.h"

namespace inquest::nvidia {

void readSmiQuery(std::span<const NumberedLine> lines, Notes& notes);
void readSmiTable(std::span<const NumberedLine> lines, Notes& notes);
void readSmiList(std::span<const NumberedLine> lines, Notes& notes);
void readSmiNvlink(std::span<const NumberedLine> lines, Notes& notes);
void readSmiCsv(std::span<const NumberedLine> lines, Notes& notes);
void readDcgmHealthText(std::span<const NumberedLine> lines, Notes& notes);
void readDcgmDiagTable(std::span<const NumberedLine> lines, Notes& notes);
/// An answer of Prometheus's query API with dcgm-exporter's series.
bool readDcgmSeries(const JsonDocument& document, Notes& notes);
void readDcgmExporter(std::span<const NumberedLine> lines, Notes& notes);
bool readDcgmHealthJson(const JsonDocument& document, Notes& notes);
bool readDcgmDiagJson(const JsonDocument& document, Notes& notes);

/// "GPU 0: NVIDIA A10 (UUID: GPU-...)", which `-L` and `nvlink` both print.
std::optional<Device> listedGpu(std::string_view line);

}  // namespace inquest::nvidia
