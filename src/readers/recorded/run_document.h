#pragma once

#include "readers/document.h"
#include "readers/notes.h"

namespace inquest {

constexpr std::string_view kRunSchema = "inquest.run/v1";
constexpr std::string_view kRunFile = "run.json";

/// "exited 1", "died of SIGSEGV", from a part of the document.
std::string describeExit(const Json& part);

/// What `inquest run` and the Python client saw of a run: its exits, stalls, devices and Xids.
bool readRunDocument(const JsonDocument& document, Notes& notes);

/// The name that its owner gave it, else its script or program.
std::string labelOfRun(const Json& document);

}  // namespace inquest
