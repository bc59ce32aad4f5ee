#pragma once

#include "server/remedies/announcer.h"

namespace inquest {

/// Takes each incident from its opening to its end: plans, asks the policy, acts and verifies. All that it knows is in
/// the store, so a restart goes on where it was.
class Remediator {
 public:
  Remediator(Site& site, Announcer& announcer) : site_(site), announcer_(announcer) {}

  /// One thread for each value, so that no retry delays an exclusion and no two count a limit at once.
  void workUntil(bool ofCapacity, const std::stop_token& stop);

 private:
  void advance(Incident incident);
  void decide(Incident& incident);
  void act(Incident& incident);
  /// False if somebody has decided on it, or its verdict has changed, since it was read.
  bool save(const Incident& read, const Incident& incident);
  std::string hourlyLimitAgainst(const Incident& incident);

  Site& site_;
  Announcer& announcer_;
};

}  // namespace inquest
