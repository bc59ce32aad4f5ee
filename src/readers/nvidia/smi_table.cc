#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/words.h"
#include "readers/nvidia/formats.h"
#include "readers/nvidia/gpu_state.h"
#include "readers/nvidia/tool_text.h"

namespace inquest::nvidia {
namespace {

/// Where one node's or task's table has got to.
struct SmiTablePlace {
  std::string_view driver;
  /// The key of the GPU whose second row comes next.
  std::string gpu;
};

/// "|   0  NVIDIA A10   On | 00000000:3B:00.0 Off |   0 |"
void readFirstRow(std::span<const std::string_view> cells, uint64_t line, GpuState& gpu) {
  auto words = wordsOf(cells[0]);
  gpu.read(Gauge::kIndex, "GPU", words.front(), line);
  if (words.size() > 2 && isOneOf(words.back(), {"On", "Off", "N/A", "TCC", "WDDM", "MCDM", "ERR!"})) words.pop_back();
  const std::string model = fmt::format("{}", fmt::join(std::span(words).subspan(1), " "));
  if (!contains(model, "...")) gpu.read(Gauge::kModel, "Name", model, line);
  gpu.read(Gauge::kVolatileUncorrectable, "Volatile Uncorr. ECC", trim(cells[2]), line);
}

/// "| N/A   59C    P0    629W / 700W | ..."
void readSecondRow(std::string_view cell, uint64_t line, GpuState& gpu) {
  const auto words = wordsOf(cell);
  if (words.size() < 3) return;
  gpu.read(Gauge::kTemperature, "Temp", words[1], line);
  gpu.read(Gauge::kPerformanceState, "Temp and Perf", words[2], line);
}

}  // namespace

void readSmiTable(std::span<const NumberedLine> lines, Notes& notes) {
  GpuStates gpus;
  std::map<std::string_view, SmiTablePlace> places;
  for (const NumberedLine& line : lines) {
    if (!contains(line.text, "|")) continue;
    const LabelledLine labelled(line.text);
    SmiTablePlace& place = places[labelled.label];
    const std::string previous = std::exchange(place.gpu, {});
    constexpr std::string_view kDriver = "Driver Version:";
    if (const size_t at = line.text.find(kDriver); at != std::string_view::npos && contains(line.text, "NVIDIA-SMI"))
      place.driver = trim(line.text.substr(at + kDriver.size()));
    const auto row = cellsOf(labelled.text);
    if (row.size() < 3) continue;
    // A log's prefix may have bars of its own.
    const auto cells = std::span(row).last(3);
    const auto left = wordsOf(cells[0]);
    const auto middle = wordsOf(cells[1]);
    const std::string pci = middle.empty() ? std::string() : fullPci(middle.front());
    if (!pci.empty() && left.size() > 1 && indexOf(left.front())) {
      place.gpu = fmt::format("{} {}", labelled.label, pci);
      GpuState& gpu = gpus.at(place.gpu, labelled.node(), line.number);
      gpu.device.pci = pci;
      gpu.read(Gauge::kDriver, kDriver, place.driver, line.number);
      readFirstRow(cells, line.number, gpu);
    } else if (!previous.empty()) {
      readSecondRow(cells[0], line.number, gpus.at(previous, labelled.node(), line.number));
    }
  }
  gpus.report(notes);
}

}  // namespace inquest::nvidia
