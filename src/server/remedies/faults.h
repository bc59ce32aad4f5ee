#pragma once

#include <thread>

#include "execute/plan_runner.h"
#include "model/incident.h"
#include "server/site.h"

// The server's dealings with capacity. What policy allows, and when, is the remediator's to say.
namespace inquest {

/// Opens an incident for the fault, unless it has one, is held out already, or a person has acknowledged it.
void noteFault(Site& site, const Fault& fault);

/// After a run's new revision with a verdict of hardware or platform: notes the fault, if it is proven.
void noteFaultOfRun(Site& site, const RunRecord& run);

/// The plan of an incident of a fault or a release, as things stand now. It has no steps and no refusal if nothing is
/// left to do, and then its summary says why.
Plan planForCapacity(Site& site, const Incident& incident, const Acting& acting);

/// The same id for the same device and `occurrence`.
Incident incidentOfCapacity(IncidentKind kind, const Fault& fault, const std::string& occurrence);

/// Called about once a second: notes the faults that nodes show with no run, keeps the holds in place, and opens the
/// releases that are due. It paces its own calls to the schedulers.
class CapacityKeeper {
 public:
  explicit CapacityKeeper(Site& site);
  CapacityKeeper(const CapacityKeeper&) = delete;
  CapacityKeeper& operator=(const CapacityKeeper&) = delete;
  ~CapacityKeeper();

  void tend();

 private:
  class OfCluster;

  Site& site_;
  std::unique_ptr<OfCluster> cluster_;
  /// Its own, since the spool may hang.
  std::jthread slurm_;
};

}  // namespace inquest
