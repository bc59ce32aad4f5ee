#pragma once

#include <set>
#include <vector>

#include "model/records.h"
#include "store/sql/database.h"

namespace inquest {

/// The server's records, and its queue of work. Both are in one database, so that a crash loses neither.
class RecordStore {
 public:
  explicit RecordStore(Database& database) : database_(database) {}

  void transact(const std::function<void()>& work, bool isDurable = false) { database_.transact(work, isDurable); }

  /// Does nothing if it is known.
  void addRun(const RunRecord& run, std::optional<Instant> due);
  std::optional<RunRecord> run(const std::string& id);
  /// The latest first.
  std::vector<RunRecord> runs(const RunQuery& query, size_t limit);
  /// The lowest and the highest.
  std::pair<int64_t, int64_t> rangeOfNumbers();
  void setRoot(const std::string& id, const Json& root);
  /// Has the run judged by then, at the latest.
  void stir(const std::string& id, Instant due, bool isTrouble);
  /// Has the leader judge it in whole. That is done when its `answeredAsks` reaches the number that this gives.
  int64_t ask(const std::string& id, Instant now);
  /// Those that were asked for first, then those in trouble.
  std::vector<std::string> dueRuns(Instant now, size_t limit);
  std::optional<Instant> earliestDue();
  /// Saves a judgement. If the run was stirred since it was read, it stays due.
  void settle(const RunRecord& run, std::optional<Instant> nextDue);
  void postpone(const std::string& id, Instant due);
  /// With a pod there that is alive, or that ended after `since`.
  std::vector<std::string> runsOnNode(const std::string& node, Instant since);
  void stirNode(const std::string& node);
  /// Those that were stirred since the last call.
  std::vector<std::string> takeStirredNodes();
  std::map<std::string, int64_t> countRunsByState();
  /// `work` is the same for a resubmission, or is the id of the run that this one is a copy of.
  void noteWork(const std::string& run, const std::string& work);
  /// The first of its owner's later runs that has its work or, on Kubernetes, its name; empty if there is none.
  std::string nextRunOfSameWork(const RunRecord& run, Instant after);

  /// `ended` is nothing while it lives, and `program` is the same for a resubmission.
  void putPod(const StoredPod& pod, std::optional<Instant> ended, const std::string& program);
  std::optional<StoredPod> pod(const std::string& uid);
  std::vector<StoredPod> podsOf(const std::string& run);
  std::vector<std::string> presentPods(const std::string& space);
  int64_t countPresentPods();
  /// Those of the latest other run of the program that had ended by then.
  std::vector<StoredPod> earlierPods(const StoredPod& pod, const std::string& program, Instant before);

  /// Asks for this pod's logs, and for those of the run's other pods that were not saved in the last minutes.
  void wantLogs(const StoredPod& pod, Instant now);
  std::optional<StoredPod> takeWantedLogs(Instant now);
  /// Those that an earlier leader took and did not save.
  void wantTakenLogsAgain();
  void markLogsSaved(const std::string& uid);
  int64_t countPodsOf(const std::string& run, Instant endedSince);

  void addPart(const StoredPart& part);
  std::optional<StoredPart> part(const std::string& id);
  std::vector<StoredPart> partsOf(const std::string& run);
  /// One for each run, group and sender, the latest first.
  std::vector<StoredPart> partsInGroups(const std::string& group, bool isPrefix);
  /// Those that are read where they were recorded.
  std::vector<StoredPart> ownParts();
  void removePart(const std::string& id);
  /// Those whose series should be looked at for remote write.
  std::vector<StoredPart> partsWithSeriesDue(Instant now, size_t limit);
  /// Saves how far its series have gone out.
  void settleSeries(const StoredPart& part, std::optional<Instant> nextDue);
  /// An empty text leaves what is there.
  void nameRun(const std::string& id, const std::string& project, const std::string& label, const std::string& recipe);
  /// `device` may be empty.
  void addPlace(const std::string& run, const std::string& node, const std::string& device);
  /// Its nodes and its devices.
  std::pair<int64_t, int64_t> countPlaces(const std::string& run);

  void putObject(const StoredObject& object);
  /// In the order in which they were seen, as are the next two. Use those for a node, whose history can be long.
  std::vector<StoredObject> objects(const std::string& kind, const std::string& subject);
  std::vector<StoredObject> latestObjects(const std::string& kind, const std::string& subject, size_t limit,
                                          Instant until = Instant::max());
  /// With the revision of each object that stood at `from` or, if the object was met later, its first.
  std::vector<StoredObject> revisionsBetween(const std::string& kind, const std::string& subject, Instant from,
                                             Instant until);
  /// Of each object of a kind that has revisions, the latest, unless that is its deletion.
  std::vector<StoredObject> standingObjects(const std::string& kind);

  std::string cursor(const std::string& name);
  void setCursor(const std::string& name, const std::string& value);

  /// The runs that have ended, the oldest first, but for those whose recording lies on this machine.
  std::vector<RunRecord> endedRuns(size_t limit);
  void removeRun(const std::string& id);
  /// Removes what no run can need any more.
  void pruneObjects(Instant now, Duration keep, Duration keepReports);
  /// Of their files and parts.
  uint64_t bytesOfRuns();

 private:
  Database& database_;
};

}  // namespace inquest
