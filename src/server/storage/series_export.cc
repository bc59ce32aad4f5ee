#include "server/storage/series_export.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/machine.h"
#include "os/stop_signal.h"
#include "prometheus/remote_series.h"
#include "server/recorded_parts.h"
#include "store/recording/part_files.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

/// The values of one moment can lie in two chunks, and a series has only one sample at a time.
void separateFrom(const ChunkPoints& before, ChunkPoints& chunk) {
  for (size_t number = 0; number < std::min(before.size(), chunk.size()); ++number) {
    if (!before[number].empty() && !chunk[number].empty() && before[number].back().time == chunk[number].front().time)
      chunk[number].front().time += std::chrono::milliseconds(2);
  }
}

class PartExport {
 public:
  PartExport(Site& site, const RemoteSeries& remote, StoredPart& stored, const Part& part)
      : site_(site), remote_(remote), stored_(stored), part_(part), chunks_(chunksOfSamples(part)) {}

  /// False if the store refuses some for good.
  bool sendNewChunks() {
    std::vector<Series> series = seriesNamedIn(part_);
    for (size_t& next = stored_.exportedChunks; next < chunks_.size() && !site_.isStopping;) {
      ChunkPoints points = readChunk(part_, chunks_[next]);
      if (next > 0) separateFrom(readChunk(part_, chunks_[next - 1]), points);
      points.resize(series.size());
      for (size_t number = 0; number < series.size(); ++number) series[number].points = std::move(points[number]);
      if (!orThrow(remote_.write(stored_.run, stored_.id, series))) return false;
      ++next;
      site_.store.settleSeries(stored_, currentTime());
    }
    return true;
  }

  /// Gives the time at which to look again.
  std::optional<Instant> moveIfSafe(Instant now) {
    const Duration interval = site_.settings.serve.interval;
    if (part_.last("end").is_null() || stored_.exportedChunks < chunks_.size())
      return now - part_.until < Site::kReportsKept || site_.isStopping ? std::optional(now + interval) : std::nullopt;
    // The user's own files are not the server's to remove.
    if (stored_.sender.empty()) return std::nullopt;
    const Instant ripe = std::min(part_.until, now) + site_.settings.store.keepOwnSeries;
    if (now < ripe) return ripe;
    if (!stored_.hasMovedSeries && !isAllThere())
      return now - ripe < std::chrono::days(1) ? std::optional(now + 5 * interval) : std::nullopt;
    stored_.hasMovedSeries = true;
    site_.store.settleSeries(stored_, now);
    for (const StoredFile& file : site_.stores.parts->files(stored_.id)) {
      if (file.name.starts_with("series.") && file.name != kSeriesNamesFile)
        site_.stores.parts->removeFile(stored_.id, file.name);
    }
    return std::nullopt;
  }

 private:
  bool isAllThere() const {
    int64_t count = 0;
    Instant from = Instant::max();
    Instant to;
    for (const ChunkPlace& place : chunks_) {
      for (const std::vector<Point>& points : readChunk(part_, place)) {
        if (points.empty()) continue;
        count += std::ssize(points);
        from = std::min(from, Instant(Duration(place.from)));
        to = std::max(to, Instant(Duration(place.to)));
      }
    }
    return count > 0 && orThrow(remote_.count(stored_.id, from, to)) == count;
  }

  Site& site_;
  const RemoteSeries& remote_;
  StoredPart& stored_;
  const Part& part_;
  std::vector<ChunkPlace> chunks_;
};

}  // namespace

void exportSeries(Site& site) {
  constexpr size_t kPartsAtOnce = 100;
  const RemoteSeries remote(site.settings);
  const Instant start = currentTime();
  size_t refused = 0;
  for (bool mayBeMore = true; mayBeMore && !site.isStopping;) {
    std::vector<StoredPart> due = site.store.partsWithSeriesDue(start, kPartsAtOnce);
    mayBeMore = due.size() == kPartsAtOnce;
    for (StoredPart& stored : due) {
      // That stands if it throws, so that one part does not starve the others.
      site.store.settleSeries(stored, currentTime() + site.settings.serve.interval / 2);
      const std::string folder = folderOfPart(site, stored);
      const Recording one = loadRecording(stored.run, {&folder, 1}, currentTime());
      if (one.parts.empty()) continue;
      PartExport work(site, remote, stored, one.parts.front());
      const bool isTaken = work.sendNewChunks();
      refused += isTaken ? 0 : 1;
      const auto next = isTaken ? work.moveIfSafe(currentTime()) : std::nullopt;
      site.store.settleSeries(stored, next);
    }
  }
  if (refused > 0)
    say(
        fmt::format("series.write_url refused samples of {}, which stay in the server's own store; late ones need an "
                    "out-of-order window there",
                    counted(refused, "part")));
}

}  // namespace inquest
