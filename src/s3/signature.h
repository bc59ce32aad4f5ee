#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "base/url.h"

namespace inquest {

struct S3Credentials {
  std::string accessKey;
  std::string secretKey;
  std::string sessionToken;
};

struct S3Call {
  std::string method;
  std::string host;
  /// Already encoded.
  std::string path;
  Query query;
  std::string_view body;
};

/// The headers of AWS Signature Version 4, each "Name: value". The oldest libcurl that is supported cannot make them.
std::vector<std::string> signedHeadersFor(const S3Call& call, const S3Credentials& credentials,
                                          const std::string& region, Instant now);

}  // namespace inquest
