#pragma once

#include "base/json.h"
#include "os/http/http_server.h"

namespace inquest {

inline HttpReply jsonReply(const Json& body, int status = 200) {
  return {"application/json", formatJson(body), status};
}

/// For large answers, whose indentation would be most of them.
inline HttpReply packedReply(const Json& body) { return {"application/json", formatJsonLine(body)}; }

inline HttpReply refusal(int status, const std::string& why) {
  return jsonReply(JsonObject{{"schema", "inquest.error/v1"}, {"error", why}}, status);
}

/// A refusal, if the query has a parameter that is not one of these.
std::optional<HttpReply> refuseOtherParameters(const Query& query, std::initializer_list<std::string_view> known);

}  // namespace inquest
