#pragma once

#include "server/site.h"

namespace inquest {

/// Keeps the accelerator pods, sorts them into runs, and notices when one is in trouble.
class PodRecorder {
 public:
  explicit PodRecorder(Site& site) : site_(site) {}

  void onPod(Json& pod, bool isDeleted);
  /// After a list of one namespace, or of all.
  void onListed(const std::string& space, const std::set<std::string>& uids);
  /// Records the run of an object that has no pods yet.
  void onWaitingOwner(const Json& reference, const std::string& space);

 private:
  /// The object's owners from the nearest up, as far as they can be read.
  std::vector<Json> ownersAbove(const Json& reference, const std::string& space);
  /// Gives the run's id.
  std::string addRun(const Json& object, const std::vector<Json>& owners);

  Site& site_;
  std::mutex mutex_;
  // By namespace and UID.
  std::map<std::string, Json> owners_;
  std::map<std::string, int> failures_;
};

/// Redacts commands and annotations, and drops the variables that diagnosis has no use for.
void dropSecrets(Json& object);

}  // namespace inquest
