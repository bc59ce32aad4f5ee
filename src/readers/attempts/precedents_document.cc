#include "readers/attempts/precedents_document.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

constexpr std::string_view kPrecedentsSchema = "inquest.precedents/v1";

std::string countInWords(int64_t count) {
  constexpr auto kWords = std::to_array<std::string_view>({"two", "three", "four", "five", "six", "seven", "eight"});
  return count - 2 < std::ssize(kWords) ? std::string(kWords.at(static_cast<size_t>(count - 2))) : withThousands(count);
}

std::string repeatOffence(const Precedents& precedents) {
  constexpr auto kWords = std::to_array<std::string_view>({"second", "third", "fourth", "fifth", "sixth", "seventh"});
  const int64_t count = precedents.recipesFailedThere;
  if (count - 2 >= std::ssize(kWords))
    return fmt::format("{} recipes have failed on this {} this week", withThousands(count), precedents.place);
  return fmt::format("This is the {} recipe to fail on this {} this week", kWords.at(static_cast<size_t>(count - 2)),
                     precedents.place);
}

}  // namespace

std::string precedentsAsDocument(const Precedents& precedents) {
  return formatJson(JsonObject{{"schema", kPrecedentsSchema},
                               {"place", orNull(precedents.place)},
                               {"recipes_failed_there", precedents.recipesFailedThere},
                               {"other_nodes_failed_alike", precedents.otherNodesFailedAlike}});
}

std::vector<Note> notesOnPrecedents(const Precedents& precedents, const std::string& source) {
  std::vector<Note> notes;
  if (precedents.recipesFailedThere >= 2)
    notes.push_back({.text = repeatOffence(precedents),
                     .why = "a count is no proof; `inquest suspects` weighs it against the rest of the fleet",
                     .at = {source, 4}});
  if (precedents.otherNodesFailedAlike >= 2)
    notes.push_back({.text = fmt::format("This recipe fails the same way on {} other nodes, so suspect the code",
                                         countInWords(precedents.otherNodesFailedAlike)),
                     .why = "those attempts were in the last week, and shared no node with this one",
                     .at = {source, 5}});
  return notes;
}

bool readPrecedents(const JsonDocument& document, Notes& notes) {
  const std::string schema = textAt(document.value, "schema");
  if (!schema.starts_with("inquest.precedents/")) return false;
  if (schema != kPrecedentsSchema) {
    notes.addGap(1, "a newer inquest wrote it, as " + shortened(schema, 40));
    return true;
  }
  notes.log().precedents = notesOnPrecedents({textAt(document.value, "place") == "GPU" ? "GPU" : "node",
                                              integerAt(document.value, "recipes_failed_there").value_or(0),
                                              integerAt(document.value, "other_nodes_failed_alike").value_or(0)},
                                             notes.log().source);
  return true;
}

}  // namespace inquest
