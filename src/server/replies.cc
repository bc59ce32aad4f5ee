#include "server/replies.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {

std::optional<HttpReply> refuseOtherParameters(const Query& query, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : query) {
    if (name != "token" && !isOneOf(name, known))
      return refusal(400, fmt::format("unknown parameter '{}'", shortened(name, 40)));
  }
  return std::nullopt;
}

}  // namespace inquest
