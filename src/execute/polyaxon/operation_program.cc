#include "execute/polyaxon/operation_program.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "readers/document.h"
#include "remedy/program.h"

namespace inquest {
namespace {

const Json& memberOf(const JsonObject& object, std::string_view key) {
  static const Json nothing;
  const Json* member = object.if_contains(key);
  return member == nullptr ? nothing : *member;
}

std::string paramAsText(const Json& param) {
  const Json& value = valueAt(param, "value");
  return value.is_double() ? fmt::to_string(value.get_double()) : textAt(value, "");
}

/// The same for "--a=1" and "--a 1", wherever they stand.
std::multiset<std::string> looseWordsOf(const Program& program) {
  std::multiset<std::string> words;
  for (const std::string& word : program.words) {
    const size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words.insert(word.substr(0, equals));
    if (equals != std::string::npos) words.insert(word.substr(equals + 1));
  }
  return words;
}

Json typedFor(const Json& input, const std::string& value) {
  const std::string type = textAt(input, "type");
  if (value.empty() || (type == "bool" && isOneOf(value, {"true", "True", "1"}))) return true;
  const auto number = parseInteger(value);
  return number && isOneOf(type, {"", "int", "float"}) ? Json(*number) : Json(value);
}

}  // namespace

OperationProgram::OperationProgram(const PolyaxonRun& run, const PolyaxonReplica& main, const Json& overridden) {
  const Json operation = run.operation();
  const std::string container = main.role.empty() ? "container" : main.role + ".container";
  for (const std::string key : {".command", ".args"}) {
    // Where a patch has added to them, only the compiled ones are whole.
    const std::string path = container + key;
    const bool isPatched =
        !valueAt(operation, "runPatch." + path).is_null() || !valueAt(operation, "runPatch.container" + key).is_null();
    const Json& written = valueAt(operation, "component.run." + path);
    const Json& words = isPatched || written.is_null() ? valueAt(main.spec, "container" + key) : written;
    if (words.is_string()) templates_.push_back(textAt(words, ""));
    for (std::string& word : textsAt(words, "")) templates_.push_back(std::move(word));
  }
  for (const Json& variable : itemsAt(main.spec, "container.env"))
    variables_[textAt(variable, "name")] = textAt(variable, "value");
  for (const Json& input : itemsAt(operation, "component.inputs")) {
    inputs_[textAt(input, "name")] = input;
    params_[textAt(input, "name")] = JsonObject{{"value", valueAt(input, "value")}};
  }
  for (const JsonObject* params : {valueAt(operation, "params").if_object(), overridden.if_object()}) {
    if (params == nullptr) continue;
    for (const auto& [name, param] : *params) {
      params_[name] = param.is_object() ? param : JsonObject{{"value", param}};
      // Its value names another run's output, and is not the value itself.
      if (!valueAt(param, "ref").is_null()) params_.erase(name);
    }
  }
}

std::string OperationProgram::filledIn(std::string word, const JsonObject& params) const {
  for (size_t from = word.find("{{"); from != std::string::npos; from = word.find("{{", from)) {
    const size_t to = word.find("}}", from);
    if (to == std::string::npos) break;
    const auto parts = split(trim(std::string_view(word).substr(from + 2, to - from - 2)), '.');
    const bool isLong = parts.size() > 1 && isOneOf(parts[0], {"params", "inputs"});
    const std::string name(parts.empty() ? "" : parts[isLong ? 1 : 0]);
    const std::string_view form = parts.size() == 3 ? parts[2] : "value";
    const Json& input = memberOf(inputs_, name);
    const bool isKnown =
        params.contains(name) && (isLong || parts.size() == 1) && parts.size() <= 3 &&
        (isOneOf(form, {"value", "as_str"}) || (form == "as_arg" && textAt(input, "argFormat").empty()));
    if (!isKnown) {
      from = to;
      continue;
    }
    std::string text = paramAsText(memberOf(params, name));
    if (form == "as_arg" && textAt(input, "isFlag") == "true") {
      text = text == "true" ? fmt::format("--{}", name) : "";
    } else if (form == "as_arg" && !text.empty()) {
      text = fmt::format("--{}={}", name, text);
    }
    word.replace(from, to + 2 - from, text);
    from += text.size();
  }
  return word;
}

Program OperationProgram::programWith(const JsonObject& params) const {
  Program program;
  for (const std::string& word : templates_) {
    if (std::string filled = filledIn(word, params); !filled.empty()) program.words.push_back(std::move(filled));
  }
  for (const auto& [name, value] : variables_) program.variables[name] = filledIn(value, params);
  for (const auto& [name, param] : params) {
    std::string variable = textAt(param, "toEnv");
    if (variable.empty()) variable = textAt(memberOf(inputs_, name), "toEnv");
    if (!variable.empty() && !valueAt(param, "value").is_null()) program.variables[variable] = paramAsText(param);
  }
  return program;
}

std::pair<std::string, Json> OperationProgram::paramThatGives(const Program& wanted, const std::string& value,
                                                              const JsonObject& params) const {
  for (const auto& entry : params) {
    JsonObject tried = params;
    Json& param = tried[entry.key()];
    param.as_object()["value"] = typedFor(memberOf(inputs_, entry.key()), value);
    const Program given = programWith(tried);
    if (looseWordsOf(given) == looseWordsOf(wanted) && given.variables == wanted.variables) return {entry.key(), param};
  }
  return {};
}

Result<OperationProgram::Edits> OperationProgram::editsFor(std::span<const KnobSetting> settings) const {
  Edits edits;
  JsonObject params = params_;
  for (const KnobSetting& setting : settings) {
    const Program before = programWith(params);
    Program wanted = before;
    const auto changes = applySettings(wanted, std::span(&setting, 1));
    if (!changes) return tl::unexpected(changes.error());
    if (changes->empty()) continue;
    if (const auto [name, param] = paramThatGives(wanted, setting.value, params); !name.empty()) {
      edits.params[name] = params[name] = param;
    } else if (wanted.words == before.words) {
      edits.variables[setting.knob.variable] = setting.value;
    } else {
      return failure(fmt::format(
          "no param of the operation gives {} its value, and an override cannot change an argument; write it as "
          "{{{{ NAME }}}} with an input of that name, or declare a variable",
          setting.knob.name()));
    }
    edits.changes.insert(edits.changes.end(), changes->begin(), changes->end());
  }
  return edits;
}

}  // namespace inquest
