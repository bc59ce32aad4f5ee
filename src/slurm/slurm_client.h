#pragma once

#include <string>
#include <vector>

#include "model/action.h"
#include "os/child.h"

namespace inquest {

/// Slurm's commands, each with a deadline. They print times as seconds since the epoch.
class SlurmClient final : public Actuator {
 public:
  SlurmClient(const Settings& settings, Duration timeout)
      : folders_(settings.path), conf_(settings.slurmConf), timeout_(timeout) {}

  bool isInstalled() const { return !findProgram("scontrol", folders_).empty(); }
  Child start(const Command& command, Duration timeout) const;
  /// Its output.
  Result<std::string> run(const Command& command) const;

  Result<NodeStatus> lookUp(const std::string& node) const override;
  Result<std::vector<NodeStatus>> listNodes() const override;
  Command commandFor(const Step& step) const override;
  Result<void> perform(const Step& step) const override;

  /// The positions in the node's GRES list that jobs hold. Nothing if some are held and Slurm does not say which.
  Result<std::optional<std::vector<int>>> gresInUse(const std::string& node) const;

 private:
  std::vector<std::string> folders_;
  std::string conf_;
  Duration timeout_;
};

/// For a person, who can wait longer than a hook.
inline SlurmClient slurmFor(const Settings& settings) { return {settings, std::chrono::seconds(30)}; }

/// A field of scontrol's text, up to the next blank; with `isWholeLine`, one that has a line to itself.
std::string scontrolValue(std::string_view text, std::string_view key, bool isWholeLine = false);
/// Nothing for "Unknown" and "None".
std::optional<Instant> slurmInstant(std::string_view text);
/// "0-2,5"
std::vector<int> indexesIn(std::string_view ranges);

}  // namespace inquest
