#include <map>
#include <set>

#include "base/cursor.h"
#include "base/words.h"
#include "readers/nvidia/formats.h"
#include "readers/nvidia/tool_text.h"

namespace inquest::nvidia {
namespace {

constexpr std::string_view kListedUuid = "(UUID: ";

std::string_view listedUuid(std::string_view line, std::string_view kind) {
  const size_t at = line.find(kListedUuid);
  if (at == std::string_view::npos) return {};
  Cursor cursor(line.substr(at + kListedUuid.size()));
  const std::string_view uuid = cursor.takeWhile([](char c) { return isAlnum(c) || c == '-' || c == '/'; });
  return uuid.starts_with(kind) && cursor.take(')') ? uuid : std::string_view();
}

/// "  MIG 2g.35gb     Device  2: (UUID: MIG-...)"
std::optional<Device> listedInstance(std::string_view line, const Device& parent) {
  const std::string_view uuid = listedUuid(line, "MIG-");
  if (uuid.empty() || parent.uuid.empty()) return std::nullopt;
  Device instance = parent;
  instance.uuid = uuid;
  instance.parentUuid = parent.uuid;
  const auto words = wordsOf(line);
  if (const auto mig = std::ranges::find(words, "MIG"); words.end() - mig > 1)
    instance.model.append(" MIG ").append(mig[1]);
  return instance;
}

}  // namespace

std::optional<Device> listedGpu(std::string_view line) {
  const std::string_view uuid = listedUuid(line, "GPU-");
  if (uuid.empty()) return std::nullopt;
  const std::string_view head = line.substr(0, line.find(kListedUuid));
  for (size_t at = head.find("GPU "); at != std::string_view::npos; at = head.find("GPU ", at + 1)) {
    Cursor cursor(head.substr(at + 4));
    const auto index = indexOf(cursor.takeWhile(isDigit));
    if (index && cursor.take(": ")) return Device{std::string(uuid), {}, index, std::string(trim(cursor.rest()))};
  }
  return std::nullopt;
}

void readSmiList(std::span<const NumberedLine> lines, Notes& notes) {
  std::map<std::string_view, Device> parents;
  std::set<std::pair<std::string, std::string>> seen;
  for (const NumberedLine& line : lines) {
    if (!contains(line.text, kListedUuid)) continue;
    const LabelledLine labelled(line.text);
    auto device = listedGpu(labelled.text);
    if (device) {
      parents[labelled.label] = *device;
    } else {
      device = listedInstance(labelled.text, parents[labelled.label]);
    }
    if (device && seen.emplace(labelled.node(), device->uuid).second)
      notes.addDevice({labelled.node(), std::move(*device), false, 0, line.number});
  }
}

}  // namespace inquest::nvidia
