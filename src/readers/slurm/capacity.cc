#include "readers/slurm/capacity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/cursor.h"
#include "base/text.h"

namespace inquest {
namespace {

struct NodeShare {
  int64_t gpus = 0;
  int64_t megabytes = 0;
  int64_t cpus = 0;

  bool holds(const NodeShare& other) const {
    return gpus >= other.gpus && megabytes >= other.megabytes && cpus >= other.cpus;
  }
};

int64_t leadingNumber(std::string_view text) {
  int64_t number = 0;
  Cursor(text).takeNumber(number, 1, 9);
  return number;
}

int64_t megabytesOfSlurmSize(std::string_view text) {
  if (text.ends_with('T')) return leadingNumber(text) << 20;
  return leadingNumber(text) * (text.ends_with('G') ? 1024 : 1);
}

/// Of "gpu:h100:8(S:0-1),shard:4", "gres:gpu:2" or "gres/gpu=2". Without a `type`, it gives the one that is named.
int64_t gpusInGres(std::string_view list, std::string& type) {
  const std::string wanted = type;
  int64_t total = 0;
  for (std::string_view entry : split(list, ',')) {
    if (entry.starts_with("gres")) entry.remove_prefix(std::min<size_t>(entry.size(), 5));
    // Some releases write "gpu:(null):2(IDX:0-1)".
    std::string plain(entry.substr(0, entry.find('(', entry.starts_with("gpu:(") ? 5 : 0)));
    std::ranges::replace(plain, '=', ':');
    auto words = split(plain, ':');
    if (words.front() != "gpu") continue;
    const bool hasCount = parseInteger(words.back()).has_value();
    const std::string_view named = words.size() > (hasCount ? 2U : 1U) ? words[1] : "";
    if (!wanted.empty() && named != wanted) continue;
    total += hasCount ? leadingNumber(words.back()) : 1;
    type = named;
  }
  return total;
}

struct CapacityWish {
  NodeShare share;
  std::string gpuType;
  int64_t nodes = 1;
  /// All are needed. An expression with '|' or brackets is not judged.
  std::vector<std::string> features;
};

CapacityWish wishOfJob(const Json& job) {
  CapacityWish wish{.nodes = std::max<int64_t>(leadingNumber(textAt(job, "NumNodes")), 1)};
  const auto perNode = [&](int64_t total) { return (total + wish.nodes - 1) / wish.nodes; };
  wish.share.gpus = gpusInGres(textAt(job, "TresPerNode"), wish.gpuType);
  if (wish.share.gpus == 0) wish.share.gpus = perNode(gpusInGres(textAt(job, "TresPerJob"), wish.gpuType));
  if (wish.share.gpus == 0) wish.share.gpus = gpusInGres(textAt(job, "TresPerTask"), wish.gpuType);
  wish.share.cpus = leadingNumber(textAt(job, "MinCPUsNode"));
  wish.share.megabytes =
      std::max(megabytesOfSlurmSize(textAt(job, "MinMemoryNode")),
               std::min<int64_t>(megabytesOfSlurmSize(textAt(job, "MinMemoryCPU")), INT32_MAX) * wish.share.cpus);
  if (const std::string features = textAt(job, "Features");
      features.find_first_of("|[(*") == std::string::npos && !features.empty()) {
    for (const std::string_view feature : split(features, '&')) wish.features.emplace_back(feature);
  }
  return wish;
}

enum class Room : uint8_t { kUnfit, kOut, kBusy, kFree };

Room roomOnNode(const Json& node, const CapacityWish& wish) {
  const auto gpusAt = [&](std::string_view field) {
    std::string type = wish.gpuType;
    return gpusInGres(textAt(node, field), type);
  };
  // "allocated/idle/other/total"
  const std::string cpuStates = textAt(node, "CPUsState");
  const auto cpus = split(cpuStates, '/');
  const NodeShare whole{gpusAt("Gres"), leadingNumber(textAt(node, "Memory")), leadingNumber(cpus.back())};
  const std::string features = "," + textAt(node, "Features") + ",";
  if (!whole.holds(wish.share) || !std::ranges::all_of(wish.features, [&](const std::string& feature) {
        return contains(features, fmt::format(",{},", feature));
      }))
    return Room::kUnfit;
  const std::string state = textAt(node, "StateLong");
  if (!startsWithAny(state, {"idle", "mixed", "allocated", "completing", "planned"}) || state.ends_with('*'))
    return Room::kOut;
  const NodeShare left{whole.gpus - gpusAt("GresUsed"), whole.megabytes - leadingNumber(textAt(node, "AllocMem")),
                       whole.cpus - leadingNumber(cpus.front())};
  return left.holds(wish.share) ? Room::kFree : Room::kBusy;
}

std::string describeWish(const CapacityWish& wish) {
  std::vector<std::string> parts;
  if (wish.share.gpus > 0)
    parts.push_back(counted(static_cast<size_t>(wish.share.gpus), std::string(trim(wish.gpuType + " GPU"))));
  parts.push_back(counted(static_cast<size_t>(wish.share.cpus), "CPU"));
  if (wish.share.megabytes > 0) parts.push_back(withThousands(wish.share.megabytes) + " MB");
  parts.insert(parts.end(), wish.features.begin(), wish.features.end());
  return fmt::format("{} with {}", counted(static_cast<size_t>(wish.nodes), "node"), fmt::join(parts, ", "));
}

}  // namespace

bool readCapacity(const JsonDocument& document, Notes& notes) {
  const std::string schema = textAt(document.value, "schema");
  if (!schema.starts_with("inquest.capacity/")) return false;
  if (schema != kCapacitySchema) {
    notes.addGap(1, "a newer inquest wrote it, as " + shortened(schema, 40));
    return true;
  }
  const CapacityWish wish = wishOfJob(valueAt(document.value, "job"));
  std::map<std::string, Room> byNode;
  for (const Json& node : itemsAt(document.value, "nodes")) byNode[textAt(node, "NodeList")] = roomOnNode(node, wish);
  const auto countOf = [&](Room room) {
    return std::ranges::count(byNode, room, &std::pair<const std::string, Room>::second);
  };
  const auto [free, busy, out] = std::tuple(countOf(Room::kFree), countOf(Room::kBusy), countOf(Room::kOut));
  std::string conclusion = "Compatible capacity exists, and is busy";
  if (free >= wish.nodes) conclusion = "Compatible capacity is free now, so it waits for another reason";
  if (free + busy < wish.nodes) conclusion = "Too few compatible nodes are in service";
  if (free + busy + out < wish.nodes) conclusion = "No compatible capacity exists";
  notes.log().capacity = {conclusion,
                          fmt::format("it needs {}. Of {} in {}, {} could hold it: {} free, {} busy, {} out of service",
                                      describeWish(wish), counted(byNode.size(), "node"),
                                      textAt(document.value, "job.Partition"), free + busy + out, free, busy, out),
                          {},
                          {},
                          {notes.log().source, 1}};
  return true;
}

}  // namespace inquest
