#pragma once

#include "readers/document.h"
#include "readers/notes.h"

namespace inquest {

constexpr std::string_view kCapacitySchema = "inquest.capacity/v1";
constexpr std::string_view kCapacityFile = "capacity.json";

/// Sets what a waiting Slurm job asks of each node against what the nodes of its partitions have.
bool readCapacity(const JsonDocument& document, Notes& notes);

}  // namespace inquest
