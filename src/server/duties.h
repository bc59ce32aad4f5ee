#pragma once

#include <thread>

#include "server/remedies/remediator.h"
#include "server/run_judge.h"

namespace inquest {

/// All that exactly one replica may do: watch, judge, act and prune. It does so until it is destroyed.
class Duties {
 public:
  Duties(Site& site, RunJudge& judge);
  Duties(const Duties&) = delete;
  Duties& operator=(const Duties&) = delete;
  ~Duties();

 private:
  void startActing();

  Site& site_;
  Announcer announcer_;
  Remediator remediator_;
  std::vector<std::jthread> threads_;
};

/// Does the work now, and again after each pause. What it throws becomes that part's state.
std::jthread repeat(Site& site, std::string part, Duration pause, std::function<void(const std::stop_token&)> work);

}  // namespace inquest
