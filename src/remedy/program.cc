#include "remedy/program.h"

#include <fmt/format.h>

#include "base/text.h"

namespace inquest {
namespace {

/// Where a value stands, or would.
struct ValuePlace {
  size_t word = 0;
  size_t from = 0;
  size_t to = 0;
};

bool isScript(const Program& program, size_t index) {
  if (program.words[index].starts_with("#!")) return true;
  const std::string_view flag = index == 0 ? "" : std::string_view(program.words[index - 1]);
  const auto isShell = [](const std::string& word) {
    return isOneOf(baseName(word), {"sh", "bash", "zsh", "dash", "ash"});
  };
  return flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c') &&
         std::ranges::any_of(std::span(program.words).first(index), isShell);
}

bool hasScript(const Program& program) {
  for (size_t index = 0; index < program.words.size(); ++index) {
    if (isScript(program, index)) return true;
  }
  return false;
}

bool isInComment(std::string_view script, size_t at) {
  const size_t start = script.rfind('\n', at) + 1;
  const std::string_view before = script.substr(start, at - start);
  return trim(before).starts_with('#') || contains(before, " # ");
}

/// A flag that takes no value has an empty place.
void addPlacesInScript(std::string_view script, size_t word, std::string_view name, bool takesValue,
                       std::vector<ValuePlace>& places) {
  constexpr std::string_view kBreaks = " \t\r\n;&|()<>";
  const auto breaksAt = [&](size_t at) {
    return at >= script.size() || kBreaks.find(script[at]) != std::string_view::npos;
  };
  for (size_t at = script.find(name); at != std::string_view::npos; at = script.find(name, at + 1)) {
    size_t from = at + name.size();
    if ((at > 0 && !breaksAt(at - 1) && script[at - 1] != '"' && script[at - 1] != '\'') || isInComment(script, at))
      continue;
    if (from < script.size() && script[from] == '=') {
      ++from;
    } else if (!name.starts_with('-') || !breaksAt(from)) {
      continue;
    } else if (!takesValue) {
      places.push_back({word, from, from});
      continue;
    }
    while (script[from - 1] != '=' && from < script.size() &&
           (isBlank(script[from]) || script.substr(from).starts_with("\\\n")))
      from += script[from] == '\\' ? 2U : 1U;
    const bool isQuoted = from < script.size() && (script[from] == '"' || script[from] == '\'');
    size_t to = from;
    if (isQuoted) to = std::min(script.find(script[from], from + 1), script.size());
    while (!isQuoted && !breaksAt(to) && script[to] != '"' && script[to] != '\'') ++to;
    places.push_back({word, isQuoted ? from + 1 : from, to});
  }
}

/// Of a variable, those where a script sets it, which would undo a value from outside.
std::vector<ValuePlace> placesOf(const Program& program, const Knob& knob, bool takesValue) {
  std::vector<ValuePlace> places;
  const std::string& name = knob.name();
  for (size_t index = 0; index < program.words.size(); ++index) {
    const std::string& word = program.words[index];
    if (isScript(program, index)) {
      addPlacesInScript(word, index, name, takesValue, places);
    } else if (word.starts_with(name + "=")) {
      places.push_back({index, name.size() + 1, word.size()});
    } else if (word == name && name.starts_with('-')) {
      const bool hasValue = takesValue && index + 1 < program.words.size();
      places.push_back(hasValue ? ValuePlace{index + 1, 0, program.words[index + 1].size()}
                                : ValuePlace{index, word.size(), word.size()});
    }
  }
  return places;
}

std::string textIn(const Program& program, const ValuePlace& place) {
  return program.words[place.word].substr(place.from, place.to - place.from);
}

bool needsValue(const KnobSetting& setting) { return !setting.value.empty(); }

Result<Change> applySetting(Program& program, const KnobSetting& setting) {
  const auto& [knob, value] = setting;
  const auto places = placesOf(program, knob, needsValue(setting));
  Change change{knob.name(),
                places.empty() ? fieldOf(program.variables, knob.variable) : textIn(program, places.back()), value};
  if (!needsValue(setting)) change = {knob.name(), places.empty() ? "" : "given", "given"};
  for (auto place = places.rbegin(); place != places.rend() && needsValue(setting); ++place) {
    const std::string old = textIn(program, *place);
    if (old.starts_with("--") ||
        (old.empty() && !program.words[place->word].substr(0, place->from).ends_with('=') && place->from > 0))
      return failure(fmt::format("{} is given no value, and the declaration says that it takes one", knob.name()));
    if (containsAny(old, {"`", "$("}) || old == "$" || (contains(old, "${") && !contains(old, "}")))
      return failure(fmt::format("the value of {} is computed; declare the variable that holds it", knob.name()));
    program.words[place->word].replace(place->from, place->to - place->from, value);
  }
  if (!knob.variable.empty() && (places.empty() || program.variables.contains(knob.variable)))
    program.variables[knob.variable] = value;
  if (!knob.variable.empty() || !places.empty()) return change;
  if (program.words.empty() || hasScript(program))
    return failure(fmt::format(
        "{} is not in its {}, and inquest does not guess where it goes; write it there, or declare a variable",
        knob.argument, program.words.empty() ? "arguments, which are the image's" : "script"));
  if (!knob.argument.starts_with('-')) {
    program.words.push_back(fmt::format("{}={}", knob.argument, value));
  } else {
    program.words.push_back(knob.argument);
    if (needsValue(setting)) program.words.push_back(value);
  }
  return change;
}

}  // namespace

Result<int64_t> numberOf(const Program& program, const Knob& knob) {
  std::optional<std::string> text;
  for (const ValuePlace& place : placesOf(program, knob, /*takesValue=*/true)) {
    if (text && *text != textIn(program, place)) return failure(knob.name() + " is given several different values");
    text = textIn(program, place);
  }
  // A script's own default, as in BATCH=${BATCH:-32}, yields to the variable.
  const std::string fallback = fmt::format("${{{}:-", knob.variable);
  const bool isFallback = text && text->starts_with(fallback) && text->ends_with('}');
  if (isFallback) text = text->substr(fallback.size(), text->size() - fallback.size() - 1);
  if ((!text || isFallback) && program.variables.contains(knob.variable)) text = program.variables.at(knob.variable);
  if (!text && knob.usual) return *knob.usual;
  if (!text) return failure(knob.name() + " is not given, and the declaration has no default for it");
  const auto number = parseInteger(*text);
  if (number < 1 || number > INT32_MAX)
    return failure(
        fmt::format("the value of {} is not a plain number; declare the variable that holds it", knob.name()));
  return number.value_or(1);
}

bool isGiven(const Program& program, const Knob& knob) {
  return !placesOf(program, knob, /*takesValue=*/false).empty() || program.variables.contains(knob.variable);
}

Result<std::vector<Change>> applySettings(Program& program, std::span<const KnobSetting> settings) {
  std::vector<Change> changes;
  for (const KnobSetting& setting : settings) {
    auto change = applySetting(program, setting);
    if (!change) return tl::unexpected(change.error());
    if (change->from != change->to) changes.push_back(std::move(*change));
  }
  return changes;
}

}  // namespace inquest
