#pragma once

#include "server/access.h"

namespace inquest {

/// "GET" or "POST" for a path of the incidents, the journal or the policy; empty for any other.
std::string_view methodOfIncidentPath(std::span<const std::string> path);

/// `path` is one of those, without its prefix.
HttpReply answerIncidentPath(Site& site, Access& access, const Caller& caller, std::span<const std::string> path,
                             const Query& query);

}  // namespace inquest
