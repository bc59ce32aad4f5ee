#pragma once

#include "model/usage.h"
#include "os/service_client.h"

namespace inquest {

/// The samples of recordings' parts, in a store that takes remote write and answers PromQL. docs/operations.md gives
/// their form.
class RemoteSeries {
 public:
  explicit RemoteSeries(const Settings& settings);

  /// The series are all of the part's, by their numbers. Their times must be even milliseconds. False if the store
  /// refuses the samples for good, as it does those that are too old.
  Result<bool> write(const std::string& run, const std::string& part, std::span<const Series> series) const;
  /// How many points it has of the part.
  Result<int64_t> count(const std::string& part, Instant from, Instant to) const;
  /// By the series' numbers.
  Result<std::vector<std::vector<Point>>> read(const std::string& part, const Usage& grid) const;

 private:
  Result<Json> query(std::string path, const Query& form) const;

  ServiceClient reader_;
  ServiceClient writer_;
};

}  // namespace inquest
