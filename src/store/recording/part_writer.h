#pragma once

#include <set>

#include "base/json.h"
#include "model/usage.h"
#include "store/recording/output_files.h"
#include "store/recording/series_writer.h"

namespace inquest {

constexpr std::string_view kPartSchema = "inquest.part/v1";

/// Writes one part. A failure loses only what was being written, and the first is kept for the caller to tell.
class PartWriter {
 public:
  /// `start` holds the fields of the first event. It fails if the part's folder cannot be made.
  static Result<PartWriter> create(const std::string& runFolder, JsonObject start, Instant now);

  const std::string& folder() const { return folder_; }
  void addEvent(std::string_view kind, Instant time, JsonObject fields = {});
  void addValue(const SeriesKey& key, Instant time, double value, uint32_t count = 1) {
    series_.add(key, time, value, count);
  }
  /// Each writes an event only for what is new.
  void noteDevices(const std::vector<UsedDevice>& devices, Instant now);
  void noteAbsences(const std::vector<Absence>& absent, Instant now);
  /// All of the run's parts together keep `runShare` bytes of output. True if this made it drop some.
  bool addOutput(std::string_view lines, Instant now, uint64_t runShare);
  void addEvidence(std::string_view name, std::string_view text);
  /// Each dump of a stalled run has files of its own, named "dump-N.NAME".
  void startNextDump() { ++dumps_; }
  void addToDump(std::string_view name, std::string_view text) {
    addEvidence("dump-" + std::to_string(dumps_) + "." + std::string(name), text);
  }
  void flush(Instant now);
  void finish(Instant now, JsonObject fields);

  /// Once.
  std::optional<Error> takeProblem() { return std::exchange(problem_, std::nullopt); }

 private:
  PartWriter(const std::string& folder, Instant now) : folder_(folder), series_(folder, now), output_(folder) {}
  template <typename Value>
  void check(const Result<Value>& result) {
    if (!result && !std::exchange(hasFailed_, true)) problem_ = result.error();
  }

  std::string folder_;
  SeriesWriter series_;
  OutputWriter output_;
  std::vector<UsedDevice> devices_;
  std::set<Absence> absent_;
  /// By kind, in bytes.
  std::map<std::string, size_t, std::less<>> eventSizes_;
  size_t evidenceSize_ = 0;
  int dumps_ = 0;
  bool hasFailed_ = false;
  std::optional<Error> problem_;
};

}  // namespace inquest
