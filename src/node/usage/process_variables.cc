#include "node/usage/process_variables.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/small_files.h"

namespace inquest {

std::map<std::string, std::string> variablesOf(const SystemTree& tree, pid_t pid,
                                               std::initializer_list<std::string_view> names) {
  constexpr size_t kLargestEnvironment = size_t{2} << 20U;
  constexpr size_t kLongestValue = 4096;
  const std::string all =
      readRegularFile(tree.pathOf(fmt::format("/proc/{}/environ", pid)), kLargestEnvironment).value_or("");
  std::map<std::string, std::string> variables;
  for (const std::string_view entry : split(all, '\0')) {
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos && isOneOf(entry.substr(0, equals), names))
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1, kLongestValue));
  }
  return variables;
}

}  // namespace inquest
