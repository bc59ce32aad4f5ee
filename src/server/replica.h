#pragma once

#include "server/duties.h"
#include "server/recorded_parts.h"
#include "server/routes.h"
#include "store/lease.h"

namespace inquest {

/// This process's share in serving one cluster. It always answers, and has the duties while it leads. With embedded
/// records it is the only one, and always leads. What keeps it from starting is thrown as a StoreError.
class Replica {
 public:
  Replica(LoadedSettings loaded, bool isDemo);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica();

  Site& site() { return *site_; }
  /// Before the first request. `openingToken` may be empty.
  void open(const std::string& openingToken);
  HttpReply answer(const HttpCall& call) { return routes_->answer(call); }
  void start();
  /// Ends the duties, and hands the lead on.
  void stop();

 private:
  std::shared_ptr<Site> makeSite(std::optional<int64_t> term) const;
  void lead(Lease& lease, int64_t term, const std::stop_token& stop);
  std::shared_ptr<Site> leader();
  void setLeader(std::shared_ptr<Site> site);

  LoadedSettings loaded_;
  bool followsKubernetes_ = false;
  bool followsSlurm_ = false;
  Descriptor folderLock_;
  std::shared_ptr<Site> site_;
  std::unique_ptr<RunJudge> judge_;
  std::unique_ptr<Access> access_;
  std::unique_ptr<Routes> routes_;
  LocalRunFinder finder_;
  std::mutex mutex_;
  std::shared_ptr<Site> leader_;
  std::unique_ptr<Duties> duties_;
  std::vector<std::jthread> threads_;
};

}  // namespace inquest
