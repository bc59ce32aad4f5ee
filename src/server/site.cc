#include "server/site.h"

#include <fmt/format.h>

#include "execute/capacity/prover.h"
#include "os/machine.h"
#include "os/stop_signal.h"

namespace inquest {

Site::Site(const LoadedSettings& loaded, std::unique_ptr<Cluster> connected, std::optional<int64_t> term)
    : settings(loaded.settings), settingsFile(loaded.file), cluster(std::move(connected)), stores(settings, term) {}

const Prover& Site::prover() {
  const std::scoped_lock lock(mutex_);
  if (!prover_) prover_ = orThrow(Prover::make(settings));
  return *prover_;
}

void Site::stirNode(const std::string& node, Instant time, bool isFault) {
  for (const std::string& id : store.runsOnNode(node, time - std::chrono::minutes(6))) {
    if (isFault || store.run(id).value_or(RunRecord()).revision > 0)
      store.stir(id, currentTime() + kLull, /*isTrouble=*/false);
  }
  store.stirNode(node);
}

void Site::noteState(const std::string& part, const std::string& problem) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(problems_[part], problem) != problem && !isStopping)
    say(fmt::format("{}: {}", part, problem.empty() ? "working again" : problem));
}

std::map<std::string, bool> Site::states() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, bool> works;
  for (const auto& [part, problem] : problems_) works[part] = problem.empty();
  return works;
}

bool Site::attempt(const std::string& part, const std::function<void()>& work) {
  try {
    work();
    noteState(part, {});
    return true;
  } catch (const std::exception& error) {
    noteState(part, error.what());
    return false;
  }
}

void Site::removeRun(const std::string& id) {
  checkLead();
  for (const StoredPart& part : store.partsOf(id)) {
    if (!part.sender.empty()) stores.parts->remove(part.id);
  }
  filesOf(id).remove();
  store.removeRun(id);
}

}  // namespace inquest
