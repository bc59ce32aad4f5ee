#pragma once

#include <span>

#include "model/action.h"
#include "model/retry.h"
#include "polyaxon/polyaxon_client.h"
#include "polyaxon/replicas.h"

namespace inquest {

/// An operation's command line and variables, as its params fill them in.
class OperationProgram {
 public:
  /// `overridden` are the params of an earlier override.
  OperationProgram(const PolyaxonRun& run, const PolyaxonReplica& main, const Json& overridden);

  Program program() const { return programWith(params_); }

  struct Edits {
    JsonObject params;
    Fields variables;
    std::vector<Change> changes;
  };
  /// An override can only add to a list of arguments. So a setting goes to the param that fills it in, or else to a
  /// variable, and is refused otherwise.
  Result<Edits> editsFor(std::span<const KnobSetting> settings) const;

 private:
  Program programWith(const JsonObject& params) const;
  std::string filledIn(std::string word, const JsonObject& params) const;
  /// The param's name, with what it must become; empty if none gives that program.
  std::pair<std::string, Json> paramThatGives(const Program& wanted, const std::string& value,
                                              const JsonObject& params) const;

  std::vector<std::string> templates_;
  Fields variables_;
  /// By name: the component's declarations, and the operation's params, each as an object with a `value`.
  JsonObject inputs_;
  JsonObject params_;
};

}  // namespace inquest
