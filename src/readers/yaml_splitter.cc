#include <utility>

#include <yaml-cpp/yaml.h>

#include "base/text.h"
#include "readers/structured_text.h"

namespace inquest {
namespace {

constexpr size_t kBytesOfYamlNode = 32;

/// In bytes. Aliases can multiply a small text without end.
size_t budgetForYaml(std::string_view text) { return 2 * kBytesOfYamlNode * (text.size() + 1); }

void spendOnYaml(const YAML::Node& node, size_t& budget) {
  const size_t cost = kBytesOfYamlNode + node.Scalar().size();
  if (cost > budget) throw YAML::ParserException(node.Mark(), "its aliases repeat too much");
  budget -= cost;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than kDeepestDocument
Json jsonOf(const YAML::Node& node, size_t depth, size_t& budget) {
  if (depth > kDeepestDocument) throw YAML::ParserException(node.Mark(), "it is nested too deeply");
  spendOnYaml(node, budget);
  if (node.IsScalar()) return boost::json::string(node.Scalar());
  if (node.IsSequence()) {
    JsonArray array;
    for (const YAML::Node& item : node) array.push_back(jsonOf(item, depth + 1, budget));
    return array;
  }
  if (!node.IsMap()) return nullptr;
  JsonObject object;
  for (const auto& member : node) {
    spendOnYaml(member.first, budget);
    object[member.first.Scalar()] = jsonOf(member.second, depth + 1, budget);
  }
  return object;
}

/// False if the part is damaged; the lines above the damage are then handed over.
bool readYamlPart(std::string_view part, uint64_t firstLine, Notes& notes, const DocumentSink& sink) {
  constexpr int kMostRetreats = 3;
  std::string text(part);
  for (int retreats = 0; retreats <= kMostRetreats; ++retreats) {
    try {
      size_t budget = budgetForYaml(part);
      const Json value = jsonOf(YAML::Load(text), 0, budget);
      if (value.is_object()) sink({value, part, firstLine, retreats == 0});
      for (const Json& item : itemsAt(value, "")) sink({item, part, firstLine, retreats == 0});
      for (const Json& item : itemsAt(value, "items")) sink({item, part, firstLine, retreats == 0});
      return retreats == 0;
    } catch (const YAML::Exception& error) {
      if (retreats == 0)
        notes.addGap(firstLine + static_cast<uint64_t>(std::max(error.mark.line, 0)),
                     "the YAML is malformed or cut: " + error.msg);
      const size_t damage =
          std::min(static_cast<size_t>(std::max(error.mark.pos, 0)), text.size() - std::min<size_t>(text.size(), 2));
      text.resize(text.rfind('\n', damage) + 1);
    }
  }
  return false;
}

}  // namespace

Result<Json> parseYaml(std::string_view text) {
  try {
    size_t budget = budgetForYaml(text);
    return jsonOf(YAML::Load(std::string(text)), 0, budget);
  } catch (const YAML::Exception& error) {
    return failure("line " + std::to_string(std::max(error.mark.line, 0) + 1) + ": " + error.msg);
  }
}

bool splitYaml(std::string_view text, size_t offset, Notes& notes, const DocumentSink& sink) {
  bool whole = true;
  auto line = 1 + static_cast<uint64_t>(std::ranges::count(text.substr(0, offset), '\n'));
  uint64_t partLine = line;
  size_t partStart = offset;
  const auto endPart = [&](size_t end) {
    whole = readYamlPart(text.substr(partStart, end - partStart), partLine, notes, sink) && whole;
    partStart = end;
    partLine = line;
  };
  // Lists are cut at their items' dashes, which kubectl puts in the first column.
  bool inList = text.substr(offset).starts_with("- ");
  bool hasVersion = false;
  for (size_t at = offset; at < text.size(); ++line) {
    const std::string_view row = text.substr(at, text.find('\n', at) - at);
    const bool isKey = !row.empty() && isAlpha(row.front());
    const bool isNextObject = row.starts_with("apiVersion:") && std::exchange(hasVersion, true);
    if (row.starts_with("---") || isNextObject || (inList && (isKey || row.starts_with("- ")))) endPart(at);
    if (row.starts_with("---")) hasVersion = inList = false;
    if (isKey) inList = trim(row) == "items:";
    // "..." in a paste marks what was left out, and would end the document.
    if (trim(row) == "...") whole = false;
    at += row.size() + 1;
  }
  endPart(text.size());
  return whole;
}

}  // namespace inquest
