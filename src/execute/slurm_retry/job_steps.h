#pragma once

#include "execute/plan_runner.h"
#include "execute/slurm_retry/owned_job.h"

namespace inquest {

/// With only what the job still lacks; empty if that is nothing.
Command updateCommandFor(const OwnedJob& job, const Adaptation& adaptation);

/// Only then is this process's environment the owner's to hand on.
bool isOwnerAtTerminal(uid_t owner, const Acting& acting);

}  // namespace inquest
