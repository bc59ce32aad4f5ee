#pragma once

#include "os/http/http_server.h"

namespace inquest {

/// Whether the dashboard has a view at this path.
bool isPagePath(std::string_view path);

/// The page holds no data, so a stranger gets it too, with 401, and is asked for a token. A token that opened it is set
/// as a cookie.
HttpReply pageReply(const HttpCall& call, bool isLetIn, bool usesTls);

/// From the header or the query.
std::string statedTokenOf(const HttpCall& call);
/// The same, else for a GET or a POST from the cookie.
std::string tokenOf(const HttpCall& call);

}  // namespace inquest
