#include "slurm/capacity.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"

namespace inquest {

Result<JsonObject> fetchCapacity(const SlurmClient& slurm, std::string_view jobRecord) {
  constexpr auto kColumns = std::to_array<std::string_view>(
      {"NodeList", "StateLong", "Gres", "GresUsed", "Memory", "AllocMem", "CPUsState", "Features"});
  JsonObject job;
  for (const std::string_view key : {"Partition", "NumNodes", "TresPerNode", "TresPerJob", "TresPerTask", "MinCPUsNode",
                                     "MinMemoryNode", "MinMemoryCPU", "Features"})
    job[key] = scontrolValue(jobRecord, key);
  return slurm
      .run({"sinfo", "--noheader", "--Node", "--exact", "--partition=" + scontrolValue(jobRecord, "Partition"),
            fmt::format("--Format={}:|", fmt::join(kColumns, ":|,"))})
      .map([&](const std::string& rows) {
        JsonArray nodes;
        for (const std::string_view row : split(rows, '\n')) {
          const auto cells = split(row, '|');
          if (cells.size() < kColumns.size()) continue;
          JsonObject& node = nodes.emplace_back(JsonObject()).as_object();
          for (size_t column = 0; column < kColumns.size(); ++column) node[kColumns.at(column)] = trim(cells[column]);
        }
        return JsonObject{{"job", job}, {"nodes", nodes}};
      });
}

}  // namespace inquest
