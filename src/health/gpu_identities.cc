#include "health/gpu_identities.h"

#include "os/small_files.h"
#include "readers/document.h"

namespace inquest {

void recallGpuIdentities(JsonObject& snapshot, const std::string& file) {
  // A job or a container sees only some, and the others are not silent.
  if (!snapshot.contains("nvidia") || textAt(snapshot["nvidia"], "lists_all") == "false") return;
  const Json saved = valueAt(parseJson(readTrustedFile(file).value_or("")), "gpus");
  JsonArray known;
  const auto gpus = itemsAt(snapshot["nvidia"], "gpus");
  for (const Json& gpu : gpus) {
    if (textAt(gpu, "serial").empty()) continue;
    JsonObject& names = known.emplace_back(JsonObject()).as_object();
    for (const std::string_view key : {"pci", "uuid", "serial", "model"}) names[key] = textAt(gpu, key);
  }
  JsonArray silent;
  for (const Json& old : itemsAt(saved, "")) {
    const auto outdates = [&](const Json& gpu) {
      const std::string uuid = textAt(gpu, "uuid");
      if (uuid == textAt(old, "uuid")) return !textAt(gpu, "serial").empty();
      return !uuid.empty() && textAt(gpu, "pci") == textAt(old, "pci");
    };
    if (std::ranges::none_of(gpus, outdates)) silent.push_back(old);
  }
  known.insert(known.end(), silent.begin(), silent.end());
  if (!std::ranges::is_permutation(known, itemsAt(saved, "")))
    static_cast<void>(replaceFile(file, formatJson(JsonObject{{"schema", "inquest.gpus/v1"}, {"gpus", known}})));
  if (!silent.empty()) snapshot["silent_gpus"] = std::move(silent);
}

}  // namespace inquest
