#pragma once

#include <protozero/pbf_reader.hpp>

#include "os/http_client.h"

namespace inquest {

/// One unary call without TLS, over `grpcSocket` or else TCP. The body is the bare message, and so is the result.
Result<std::string> callGrpc(HttpRequest request);

/// The values of one field of text or of a message. These two throw protozero::exception at a broken message.
std::vector<std::string> protoFields(const std::string& message, uint32_t number);
std::string protoText(const std::string& message, uint32_t number);

}  // namespace inquest
