#pragma once

#include "base/json.h"
#include "model/usage.h"
#include "readers/document.h"
#include "readers/notes.h"

namespace inquest {

constexpr std::string_view kUsageSchema = "inquest.usage/v1";
constexpr std::string_view kUsageFile = "usage.json";

JsonObject seriesKeyAsJson(const SeriesKey& key);
SeriesKey seriesKeyOf(const Json& json);
JsonObject usedDeviceAsJson(const UsedDevice& used);
UsedDevice usedDeviceOf(const Json& json);

/// To six digits, which is what a point holds.
double shortNumber(float value);
/// Nothing for a value that is no finite number.
std::optional<double> numberAt(const Json& value, std::string_view path);

/// A series on each line.
std::string usageAsDocument(const Usage& usage);
std::optional<Usage> usageOf(const Json& document);
bool readUsage(const JsonDocument& document, Notes& notes);

}  // namespace inquest
