#include <filesystem>
#include <random>

#include <gtest/gtest.h>

#include "store/recording/part_files.h"
#include "store/recording/part_writer.h"
#include "store/recording/series_reader.h"

namespace inquest {
namespace {

class StoredSeries : public testing::Test {
 protected:
  static constexpr Instant kStart{std::chrono::seconds(1'773'457'201)};

  StoredSeries()
      : folder(std::filesystem::temp_directory_path() / ("inquest-series-" + std::to_string(std::random_device()()))),
        writer(PartWriter::create(folder / "run", {{"node", "gpu-1"}}, kStart).value()) {}
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::vector<Point> read(Instant from, Instant to, size_t buckets) const {
    Usage grid = gridOver(from, to, buckets);
    readSeries(loadRecording("run", {&writer.folder(), 1}, to).parts, grid);
    return grid.series.empty() ? std::vector<Point>() : grid.series.front().points;
  }

  static Point totalOf(const std::vector<Point>& points) {
    Point total;
    for (const Point& point : points) total.add(point);
    return total;
  }

  std::filesystem::path folder;
  PartWriter writer;
  SeriesKey key{"gpu_power", Measures::kDevice, "gpu-1", "GPU-1"};
};

TEST_F(StoredSeries, EverySampleCountsOnceAtAnyZoomWhereverTheWriterStops) {
  std::minstd_rand chance(1);
  Point expected;
  Instant time = kStart;
  for (int stop = 0; stop < 12; ++stop) {
    for (auto samples = chance() % 1500; samples > 0; --samples) {
      time += std::chrono::seconds(1 + chance() % 200);
      const auto value = static_cast<double>(chance() % 100'000);
      writer.addValue(key, time, value);
      expected.add(Point::of(time, value));
      if (chance() % 4 == 0) writer.flush(time);
    }
    stop < 11 ? writer.flush(time) : writer.finish(time, {});
    for (const size_t buckets : {1U, 40U, 300U, 2000U}) {
      const Point total = totalOf(read(kStart, time, buckets));
      ASSERT_EQ(std::tuple(total.count, total.min, total.max), std::tuple(expected.count, expected.min, expected.max));
      ASSERT_NEAR(total.mean, expected.mean, 1e-3 * expected.mean);
    }
  }
}

TEST_F(StoredSeries, AMonthKeepsOneSecondsSpikeAndIsReadFromItsRollUpsAlone) {
  const Instant spike = kStart + std::chrono::days(11) + std::chrono::seconds(7);
  const Instant end = kStart + std::chrono::days(30);
  for (Instant time = kStart; time < end; time += std::chrono::minutes(5)) {
    writer.addValue(key, time, 300);
    if (time < spike && spike < time + std::chrono::minutes(5)) writer.addValue(key, spike, 700);
    if ((time - kStart) % std::chrono::hours(1) == Duration()) writer.flush(time);
  }
  writer.finish(end, {});
  const std::vector<Point> zoomed = read(spike - std::chrono::seconds(3), spike + std::chrono::seconds(3), 60);
  ASSERT_EQ(zoomed.size(), 1U);
  EXPECT_EQ(std::pair(zoomed[0].time, zoomed[0].mean), std::pair(spike, 700.0F));

  const std::string data = writer.folder() + "/" + std::string(kSeriesDataFile);
  std::string bytes = readRange(data, 0, SIZE_MAX);
  for (const ChunkPlace& place : readRecords<ChunkPlace>(writer.folder() + "/" + std::string(kSeriesIndexFile))) {
    if (place.level < 4) bytes.replace(place.offset, place.size, place.size, 'x');
  }
  std::filesystem::remove(data);
  ASSERT_TRUE(appendToFile(data, bytes));
  const Point total = totalOf(read(kStart, end, 500));
  EXPECT_EQ(std::tuple(total.min, total.max, total.count), std::tuple(300.0F, 700.0F, 30U * 288 + 1));
}

TEST_F(StoredSeries, WhatIsNotANumberIsAbsentAndNeverZero) {
  for (const double value : {double{NAN}, double{INFINITY}, 1e300}) writer.addValue(key, kStart, value);
  writer.finish(kStart, {});
  EXPECT_TRUE(read(kStart, kStart, 10).empty());
}

}  // namespace
}  // namespace inquest
