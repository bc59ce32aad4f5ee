#pragma once

#include <dlfcn.h>

#include "node/nvml_abi.h"
#include "node/system_tree.h"

namespace inquest {

using NvmlText = std::array<char, 128>;

/// Any function may be missing from an older driver, and any may hang for good, so use it in a child.
class NvmlLibrary {
 public:
  NvmlLibrary(const std::string& name, const SystemTree& tree);

  bool isInstalled() const { return library_ != nullptr; }

  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = symbol<int (*)(Arguments...)>(name);
    return function == nullptr ? nvml::kNoSuchFunction : function(arguments...);
  }

  std::string describe(int code) const;
  /// Those that compute on it. Nothing if the driver does not say.
  std::optional<std::vector<nvml::Process>> processesOn(nvml::Handle gpu) const;

 private:
  template <typename Function>
  Function symbol(const char* name) const {
    return reinterpret_cast<Function>(dlsym(library_, name));  // NOLINT(cppcoreguidelines-pro-type-reinterpret-cast)
  }

  void* library_;
};

}  // namespace inquest
