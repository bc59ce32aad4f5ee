#include "record/launch_facts.h"

#include <unistd.h>

#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "os/child.h"
#include "os/machine.h"
#include "readers/document.h"
#include "redact/redact.h"
#include "redact/secret_words.h"

namespace inquest {
namespace {

constexpr size_t kLongestValue = 1000;

std::string redactedValue(std::string_view name, std::string_view value) {
  return secrecyOf(name) == Secrecy::kCertain ? "[redacted]" : shortened(redactSecrets(value), kLongestValue);
}

JsonArray redactedCommand(const Command& command) {
  constexpr size_t kMostWords = 1000;
  JsonArray words;
  for (size_t index = 0; index < std::min(command.size(), kMostWords); ++index) {
    // The flag before a word may be all that shows it to be a secret.
    const std::string flag = index > 0 && command[index - 1].starts_with('-') && !contains(command[index - 1], "=")
                                 ? command[index - 1] + " "
                                 : "";
    const std::string both = redactSecrets(flag + command[index]);
    words.emplace_back(shortened(both.starts_with(flag) ? both.substr(flag.size()) : redactSecrets(command[index]),
                                 4 * kLongestValue));
  }
  return words;
}

JsonObject runtimeVariables() {
  std::map<std::string, std::string> sorted;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('='));
    if (name.size() < variable.size() &&
        startsWithAny(
            name, {"NCCL_", "CUDA_", "CUBLAS_", "CUDNN_", "NVIDIA_", "NVTE_", "TORCH_", "PYTORCH_", "GLOO_", "RCCL_",
                   "HIP_",  "HSA_",  "ROCR_",   "UCX_",   "FI_",     "XLA_",  "JAX_",   "LIBTPU_",  "TPU_",  "OMP_"}))
      sorted[std::string(name)] = redactedValue(name, variable.substr(name.size() + 1));
  }
  JsonObject variables;
  for (const auto& [name, value] : sorted) variables[name] = value;
  return variables;
}

std::string imageOfContainer() {
  for (const char* name :
       {"INQUEST_IMAGE", "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER",
        "SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_image", "SHIFTER_IMAGEREQUEST", "CONTAINER_IMAGE"}) {
    if (!environmentVariable(name).empty()) return redactSecrets(environmentVariable(name));
  }
  return {};
}

}  // namespace

JsonObject redactedParams(const Json& params) {
  constexpr size_t kMostParams = 500;
  JsonObject clean;
  for (const auto& entry : params.is_object() ? params.get_object() : JsonObject()) {
    if (clean.size() < kMostParams)
      clean[shortened(entry.key(), kLongestValue)] = redactedValue(entry.key(), textAt(entry.value(), ""));
  }
  return clean;
}

JsonObject factsOfLaunch(const Launch& launch) {
  constexpr size_t kLongestName = 200;
  std::error_code ignored;
  return {{"project", orNull(shortened(launch.project, kLongestName))},
          {"name", orNull(shortened(launch.name, kLongestName))},
          {"user", orNull(loginName())},
          {"command", redactedCommand(launch.command)},
          {"directory", orNull(std::filesystem::current_path(ignored).string())},
          {"image", orNull(imageOfContainer())},
          {"params", redactedParams(launchAsJson(launch).at("params"))},
          {"environment", runtimeVariables()}};
}

std::string findRevision(const Command& command, const Settings& settings) {
  if (const std::string_view given = environmentVariable("INQUEST_REVISION"); !given.empty())
    return shortened(given, kLongestValue);
  std::vector<std::string> folders = {"."};
  const auto script =
      std::ranges::find_if(command, [](std::string_view word) { return word.ends_with(".py") && contains(word, "/"); });
  if (script != command.end()) folders.insert(folders.begin(), script->substr(0, script->rfind('/') + 1));
  for (const std::string& folder : folders) {
    const auto git = [&](Command words) {
      words.insert(words.begin(), {"git", "--no-optional-locks", "-C", folder});
      return startProgram(std::move(words), settings.path, {.timeout = std::chrono::seconds(2)}).finish();
    };
    const Finished commit = git({"rev-parse", "HEAD"});
    if (!commit.ok()) continue;
    const Finished changes = git({"status", "--porcelain", "--untracked-files=no"});
    return std::string(trim(commit.out)) + (changes.ok() && !changes.out.empty() ? "-dirty" : "");
  }
  return {};
}

}  // namespace inquest
