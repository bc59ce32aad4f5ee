#include "model/device.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

std::string formatPci(uint64_t domain, uint64_t bus, uint64_t slot, uint64_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
}

}  // namespace

void Device::fillFrom(const Device& other) {
  for (const auto text : {&Device::uuid, &Device::pci, &Device::model, &Device::driverVersion, &Device::parentUuid}) {
    if ((this->*text).empty()) this->*text = other.*text;
  }
  if (!index) index = other.index;
  if (!dra) dra = other.dra;
}

std::string canonicalPci(std::string_view address) {
  const auto halves = split(address, '.');
  auto parts = split(halves.front(), ':');
  if (parts.size() == 2) parts.insert(parts.begin(), "0");
  if (parts.size() != 3 || halves.size() > 2) return {};
  parts.push_back(halves.size() == 2 ? halves.back() : "0");
  std::vector<uint64_t> numbers;
  for (const std::string_view part : parts) {
    const auto number = parseInteger(part, 16);
    if (!number || *number < 0) return {};
    numbers.push_back(static_cast<uint64_t>(*number));
  }
  return formatPci(numbers[0], numbers[1], numbers[2], numbers[3]);
}

Device deviceOfPluginId(std::string_view id) {
  const std::string name(id.substr(0, id.find("::")));
  return name.starts_with("GPU-") || name.starts_with("MIG-") ? Device{.uuid = name}
                                                              : Device{.pci = canonicalPci(name)};
}

std::string pciOfBusId(std::string_view busId) {
  const auto number = parseInteger(busId, 16);
  if (!number || *number < 0) return {};
  const auto id = static_cast<uint64_t>(*number);
  return formatPci(id >> 20U, (id >> 12U) & 0xffU, (id >> 4U) & 0xffU, id & 0xfU);
}

}  // namespace inquest
