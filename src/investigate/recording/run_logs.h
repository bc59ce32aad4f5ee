#pragma once

#include "bundle/bundle.h"
#include "model/report.h"
#include "store/recording/output_files.h"
#include "store/recording/recording.h"

namespace inquest {

/// A log that people can page through and search: a part's segments on the disk, or a text.
struct RunLog {
  std::string source;
  std::string node;
  std::string pod;
  std::string container;
  std::optional<int> rank;
  bool isOutput = false;
  std::vector<OutputSegment> segments;
  std::shared_ptr<const std::string> text;
  /// Its blank lines stand for lines that were cut.
  bool isCut = false;
};

/// Adds the parts' output and what they saved of their nodes, the latest attempt first.
void addLogsOf(const Recording& recording, std::vector<RunLog>& logs);
/// Adds the artifacts that are not there yet.
void addLogsOf(const Bundle& bundle, std::span<const Allocation> allocation, std::vector<RunLog>& logs);
Json logSourceAsJson(const RunLog& log);

}  // namespace inquest
