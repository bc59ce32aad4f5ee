#include <fmt/format.h>

#include "base/text.h"
#include "readers/look/look.h"

namespace inquest {

void readLookPools(const JsonDocument& document, Notes& notes) {
  constexpr size_t kMostPoolsShown = 4;
  const auto numberAt = [](const Json& value, std::string_view path) {
    return static_cast<size_t>(std::clamp<int64_t>(integerAt(value, path).value_or(0), 0, INT32_MAX));
  };
  const size_t wanted = numberAt(document.value, "request.gpus");
  if (!valueAt(document.value, "pools").is_array() || wanted == 0) return;
  std::vector<WaitNote>& waits = notes.log().waits;
  const auto add = [&](const std::string& needle, std::string text, std::string advice) {
    waits.push_back(
        {WaitNote::From::kPools,
         {{}, Role::kContext, {}, std::move(text), 1, {notes.log().source, document.lineOf(needle, "\"pools\"")}},
         std::move(advice)});
  };
  std::vector<Json> pools(itemsAt(document.value, "pools").begin(), itemsAt(document.value, "pools").end());
  // The smallest that fits comes first, and else the largest.
  std::ranges::stable_sort(pools, {}, [&](const Json& pool) {
    const size_t gpus = numberAt(pool, "gpus_per_node");
    return std::pair(gpus < wanted, gpus < wanted ? wanted - gpus : gpus);
  });
  if (pools.empty()) {
    add("pools", "No node that the pod may use has such GPUs",
        fmt::format("Add a pool of nodes with {} that fits the pod's node selector, or scale an empty one up",
                    counted(wanted, "GPU")));
  }
  for (const Json& pool : std::span(pools).first(std::min(pools.size(), kMostPoolsShown))) {
    const std::string name = textAt(pool, "name").empty() ? "of GPU nodes" : textAt(pool, "name");
    const size_t gpus = numberAt(pool, "gpus_per_node");
    const size_t out = numberAt(pool, "nodes") - std::min(numberAt(pool, "nodes"), numberAt(pool, "usable"));
    std::string advice;
    if (&pool == pools.data() && gpus >= wanted) {
      const size_t podsPerNode = gpus / wanted;
      advice = fmt::format(
          "Scale the pool {} up by {}{}", name,
          counted((std::max<size_t>(numberAt(document.value, "request.pods"), 1) + podsPerNode - 1) / podsPerNode,
                  "node"),
          out == 0 ? ", or wait for other work to end" : ", or bring back those that are cordoned or not ready");
    } else if (&pool == pools.data() && gpus > 0) {
      advice = fmt::format(
          "Scaling cannot help: one pod asks for {}, and the largest node that it may use has {}. Ask for fewer in "
          "each pod, or add a pool of larger nodes",
          counted(wanted, "GPU"), gpus);
    }
    add(name,
        fmt::format("The pool {} has {} with {}{}", name, counted(numberAt(pool, "nodes"), "node"),
                    counted(gpus, "GPU"), out == 0 ? "" : fmt::format("; {} cordoned or not ready", out)),
        std::move(advice));
  }
}

}  // namespace inquest
