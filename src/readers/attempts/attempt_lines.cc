#include "readers/attempts/attempt_lines.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "readers/recorded/usage_document.h"

namespace inquest {
namespace {

struct FieldProblem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void rejectField(const Json& json, std::string_view key, std::string_view expected) {
  const Json& value = valueAt(json, key);
  throw FieldProblem(fmt::format("{} must be {}, and is {}", key, expected,
                                 value.is_null() ? "missing" : shortened(packJson(value), 60)));
}

/// Only differences count, so a time with no zone may be taken for UTC.
Instant timeField(const Json& json, std::string_view key) {
  const LogTime time = parseTime(trim(textAt(json, key)));
  if (!time.known() || time.basis == LogTime::Basis::kLocalWithoutYear)
    rejectField(json, key, "a time such as 2026-03-14T03:00:00Z");
  return time.face - std::chrono::minutes(time.offsetMinutes);
}

template <typename Enum>
std::optional<Enum> choiceField(const Json& json, std::string_view key) {
  const std::string word = lowerCased(trim(textAt(json, key)));
  const auto chosen = enumNamed<Enum>(word);
  if (!chosen && !word.empty()) rejectField(json, key, "one of " + allNames<Enum>());
  return chosen;
}

std::optional<double> shareField(const Json& json, std::string_view key) {
  const auto share = numberAt(json, key);
  if (!valueAt(json, key).is_null() && !(share >= 0 && share <= 1)) rejectField(json, key, "a number from 0 to 1");
  return share;
}

std::optional<int64_t> countField(const Json& json, std::string_view key) {
  const auto count = integerAt(json, key);
  if (!valueAt(json, key).is_null() && !(count >= 0 && count <= INT32_MAX)) rejectField(json, key, "a whole number");
  return count;
}

std::vector<std::string> nodesField(const Json& json) {
  std::vector<std::string> nodes;
  for (const Json& node : itemsAt(json, "nodes")) nodes.emplace_back(trim(textAt(node, "")));
  if (!valueAt(json, "nodes").is_array() || std::ranges::count(nodes, "") > 0)
    rejectField(json, "nodes", "a list of names");
  if (nodes.size() > 1) {
    const std::string first = nodes.front();
    std::erase(nodes, first);
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    nodes.insert(nodes.begin(), first);
  }
  return nodes;
}

PastAttempt attemptOfFields(const Json& json) {
  const auto text = [&](std::string_view key) { return std::string(trim(textAt(json, key))); };
  if (text("run").empty()) rejectField(json, "run", "a name");
  const auto outcome = choiceField<Ending>(json, "outcome");
  if (!outcome) rejectField(json, "outcome", "one of " + allNames<Ending>());
  PastAttempt attempt{.run = text("run"),
                      .number = static_cast<int>(countField(json, "attempt").value_or(0)),
                      .recipe = text("recipe"),
                      .driver = text("driver"),
                      .nodes = nodesField(json),
                      .start = timeField(json, "start"),
                      .end = timeField(json, "end"),
                      .outcome = *outcome,
                      .symptom = choiceField<Symptom>(json, "symptom"),
                      .cause = choiceField<Cause>(json, "cause"),
                      .suspectNode = text("suspect_node"),
                      .suspectDevice = text("suspect_device"),
                      .signature = text("signature"),
                      .team = text("team"),
                      .gpus = countField(json, "gpus"),
                      .unsavedShare = shareField(json, "unsaved_share"),
                      .idleShare = shareField(json, "idle_share")};
  if (attempt.end < attempt.start) rejectField(json, "end", "no earlier than start");
  for (const Json& device : itemsAt(json, "devices")) {
    attempt.devices.push_back({textAt(device, "node"), textAt(device, "uuid")});
    if (attempt.devices.back().node.empty() || attempt.devices.back().uuid.empty())
      rejectField(json, "devices", "a list of objects with a node and a uuid");
  }
  return attempt;
}

/// Python writes a table's missing values as NaN.
Json parseAttemptLine(std::string_view line) {
  static const RE2 missing(R"((":\s*)NaN(\s*[,}]))");
  if (Json json = parseJson(line); !json.is_null()) return json;
  std::string mended(line);
  RE2::GlobalReplace(&mended, missing, R"(\1null\2)");
  return parseJson(mended);
}

}  // namespace

JsonObject pastAttemptAsJson(const PastAttempt& attempt) {
  const auto device = [](const PlacedDevice& held) { return JsonObject{{"node", held.node}, {"uuid", held.uuid}}; };
  JsonObject json{{"run", attempt.run},
                  {"attempt", attempt.number},
                  {"nodes", jsonArray(attempt.nodes, std::identity())},
                  {"start", formatRfc3339(attempt.start)},
                  {"end", formatRfc3339(attempt.end)},
                  {"outcome", nameOf(attempt.outcome)}};
  const auto addKnown = [&](std::string_view key, Json value) {
    if (!value.is_null()) json[key] = std::move(value);
  };
  addKnown("recipe", orNull(attempt.recipe));
  addKnown("driver", orNull(attempt.driver));
  if (!attempt.devices.empty()) json["devices"] = jsonArray(attempt.devices, device);
  if (attempt.symptom) json["symptom"] = nameOf(*attempt.symptom);
  if (attempt.cause) json["cause"] = nameOf(*attempt.cause);
  addKnown("suspect_node", orNull(attempt.suspectNode));
  addKnown("suspect_device", orNull(attempt.suspectDevice));
  addKnown("signature", orNull(attempt.signature));
  addKnown("team", orNull(attempt.team));
  addKnown("gpus", orNull(attempt.gpus));
  addKnown("unsaved_share", orNull(attempt.unsavedShare));
  addKnown("idle_share", orNull(attempt.idleShare));
  return json;
}

Result<PastAttempt> pastAttemptOf(const Json& json) {
  if (!json.is_object()) return failure("expected one JSON object on each line; `jq -c '.[]'` makes those of a list");
  try {
    return attemptOfFields(json);
  } catch (const FieldProblem& problem) {
    return failure(problem.what());
  }
}

void dropRepeatedAttempts(std::vector<PastAttempt>& attempts) {
  const auto keyOf = [](const PastAttempt* one) { return std::tie(one->run, one->start, one->number); };
  // An attempt is large, so only its place is sorted.
  std::vector<PastAttempt*> order;
  order.reserve(attempts.size());
  for (PastAttempt& attempt : attempts) order.push_back(&attempt);
  std::ranges::stable_sort(order, {}, keyOf);
  std::vector<PastAttempt> kept;
  kept.reserve(order.size());
  for (size_t index = 0; index < order.size(); ++index) {
    if (index + 1 == order.size() || keyOf(order[index]) != keyOf(order[index + 1]))
      kept.push_back(std::move(*order[index]));
  }
  attempts = std::move(kept);
}

Result<std::vector<PastAttempt>> readAttemptLines(ByteStream& text, size_t mostAttempts) {
  constexpr size_t kLongestAttemptLine = size_t{16} << 20U;
  std::vector<PastAttempt> attempts;
  std::vector<char> block(size_t{1} << 20U);
  std::string unread;
  uint64_t number = 0;
  for (bool hasEnded = false; !hasEnded;) {
    const auto count = text.read(block);
    if (!count) return failure(fmt::format("line {}: {}", number + 1, count.error().message));
    hasEnded = *count == 0;
    unread.append(block.data(), *count).append(hasEnded ? "\n" : "");
    size_t start = 0;
    for (size_t end = unread.find('\n'); end != std::string::npos; end = unread.find('\n', start)) {
      const std::string_view line = trim(std::string_view(unread).substr(start, end - start));
      start = end + 1;
      ++number;
      if (line.empty()) continue;
      const Json json = parseAttemptLine(line);
      auto attempt = json.is_null() ? failure("it is not JSON") : pastAttemptOf(json);
      if (!attempt) return failure(fmt::format("line {}: {}", number, attempt.error().message));
      attempts.push_back(std::move(*attempt));
    }
    unread.erase(0, start);
    if (unread.size() > kLongestAttemptLine) return failure(fmt::format("line {}: it is over 16 MB long", number + 1));
    if (attempts.size() > mostAttempts)
      return failure(fmt::format("it has more than {} attempts", withThousands(static_cast<int64_t>(mostAttempts))));
  }
  dropRepeatedAttempts(attempts);
  return attempts;
}

}  // namespace inquest
