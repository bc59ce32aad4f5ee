#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "base/json.h"
#include "model/fleet.h"

namespace inquest {

enum class Facet : uint8_t { kRecipe, kNode, kDevice, kDriver };
constexpr auto namesOf(Facet /*tag*/) {
  return std::to_array<std::string_view>({"recipe", "node", "device", "driver"});
}

/// Plain counts, which anyone can check against the attempts.
class AttemptCounts {
 public:
  /// The attempts are in the order of their runs and starts, and must outlive it.
  explicit AttemptCounts(std::span<const PastAttempt> attempts);

  /// The attempts that have this recipe, node, device or driver, beside like ones that do not. Null if there is none.
  Json compare(Facet facet, std::string_view name) const;
  size_t distinct(Facet facet) const { return indexOf(facet).size(); }

  struct Count {
    int64_t attempts = 0;
    int64_t failures = 0;
    int64_t ofApplication = 0;
    Instant first = Instant::max();

    void add(const PastAttempt& attempt);
  };

 private:
  struct Group {
    Count count;
    std::vector<const PastAttempt*> attempts;
  };
  using Index = std::unordered_map<std::string_view, Group>;

  const Index& indexOf(Facet facet) const { return indexes_.at(static_cast<size_t>(facet)); }
  JsonObject tableOf(const Group& subject, Facet by) const;
  int64_t countSucceededElsewhere(const Group& subject, Facet facet, std::string_view name) const;

  std::span<const PastAttempt> attempts_;
  std::array<Index, 4> indexes_;
};

}  // namespace inquest
