#pragma once

#include <stdexcept>

#include "base/result.h"

namespace inquest {

struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Nothing is broken, but there is more work than it can take now.
struct StoreBusy : StoreError {
  using StoreError::StoreError;
};

/// Throws the error, where nothing better can be done than to try the whole step again later.
template <typename Value>
Value orThrow(Result<Value> result) {
  if (!result) throw StoreError(result.error().message);
  if constexpr (!std::is_void_v<Value>) return std::move(*result);
}

}  // namespace inquest
