#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace inquest {

/// A device as Kubernetes' dynamic resource allocation names it.
struct DraName {
  std::string driver;
  std::string pool;
  std::string device;
  std::string request;

  bool namesSameDevice(const DraName& other) const {
    return driver == other.driver && pool == other.pool && device == other.device;
  }
  bool operator==(const DraName&) const = default;
};

struct Device {
  std::string uuid;
  /// In the form of `canonicalPci`.
  std::string pci;
  /// The number that a job or a tool knew it by. Shown to people, and never joined on.
  std::optional<int> index;
  std::string model;
  std::string driverVersion;
  std::optional<DraName> dra;
  /// For a MIG instance or a partition, the UUID of the GPU that it is part of. `pci` is that GPU's too.
  std::string parentUuid;

  bool known() const { return !uuid.empty() || !pci.empty() || dra.has_value(); }
  /// Takes from `other` what is missing here.
  void fillFrom(const Device& other);
  bool operator==(const Device&) const = default;
};

/// Any tool's spelling of a PCI address as "0000:ab:00.0"; empty if it is not one.
std::string canonicalPci(std::string_view address);

/// A device plugin's id, which is a UUID, perhaps with the number of a replica, or an address.
Device deviceOfPluginId(std::string_view id);

/// NCCL's busId, which is the address's hexadecimal digits with no separators or leading zeros.
std::string pciOfBusId(std::string_view busId);

}  // namespace inquest
