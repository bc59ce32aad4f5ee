#include "readers/flight/pickle.h"

#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "readers/flight/flight_readers.h"

namespace inquest {
namespace {

using namespace std::string_literals;

std::string pickleProblem(const std::string& bytes) {
  const auto value = parsePickle(bytes);
  return value ? "" : value.error().message;
}

std::string plainPickle() {
  return "\x80\x02}q\x00(X\x01\x00\x00\x00kq\x01](K\x07M\x00\x01J\xff\xff\xff\xff\x8a\x05\x00\x00\x00\x00\x01N\x88"
         "G?\xf8\x00\x00\x00\x00\x00\x00"
         "eK\x03h\x01\x89\x86u."s;
}

}  // namespace

TEST(Pickle, ReadsPlainData) {
  EXPECT_EQ(parsePickle(plainPickle()).value(),
            boost::json::parse(R"({"k": [7, 256, -1, 4294967296, null, true, 1.5], "3": ["k", false]})"));
}

TEST(Pickle, AListIsSharedEvenIfItIsFilledLater) {
  EXPECT_EQ(parsePickle("\x80\x04]\x94h\x00K\x01"
                        "a\x86."s)
                .value(),
            boost::json::parse("[[1], [1]]"));
}

TEST(Pickle, RefusesClassesAndCalls) {
  for (const auto& bytes : {"\x80\x02"
                            "cmath\nsqrt\n."s,
                            "\x80\x04\x8c\x01m\x8c\x01n\x93."s, "\x80\x02N)R."s}) {
    EXPECT_THAT(pickleProblem(bytes), testing::HasSubstr("class"));
  }
}

TEST(Pickle, LimitsDepthAndExpansion) {
  EXPECT_THAT(pickleProblem("N" + std::string(100000, '\x85') + "."), testing::HasSubstr("deeply"));
  EXPECT_THAT(pickleProblem("]q\x01h\x01"
                            "a."),
              testing::HasSubstr("deeply"));
  std::string doubling = "N";
  for (int level = 0; level < 50; ++level) doubling += "q\x01h\x01\x86";
  EXPECT_THAT(pickleProblem(doubling + "."), testing::HasSubstr("too much"));
  EXPECT_THAT(pickleProblem(std::string(5'000'000, '(') + "N."), testing::HasSubstr("too many"));
}

TEST(Pickle, ALargeOneMayNotExpandPastAFixedSize) {
  // A list of one text of 2 MB, 300 times: well within the growth that a small one is allowed.
  std::string pickle = std::string("](X\0\0\x20\0", 7) + std::string(size_t{2} << 20U, 'x') + "q\x01";
  EXPECT_EQ(pickleProblem(pickle + "e."), "");
  for (int time = 0; time < 300; ++time) pickle += "h\x01";
  EXPECT_THAT(pickleProblem(pickle + "e."), testing::HasSubstr("too much"));
}

TEST(Pickle, CutOrDamagedBytesAreSafe) {
  const std::string whole = plainPickle();
  for (size_t index = 0; index < whole.size(); ++index) {
    EXPECT_THAT(pickleProblem(whole.substr(0, index)), testing::HasSubstr("cut short"));
    std::string damaged = whole;
    for (int byte = 0; byte < 256; ++byte) {
      damaged[index] = static_cast<char>(byte);
      EXPECT_NO_THROW(pickleProblem(damaged));
    }
  }
}

TEST(FlightReader, TellsDumpsFromOtherFiles) {
  EXPECT_TRUE(looksLikeFlightPickle("\x80\x02}(X\x09\x00\x00\x00pg_config"s));
  EXPECT_FALSE(looksLikeFlightPickle(plainPickle()));
  EXPECT_FALSE(looksLikeFlightPickle("pg_config"));
  for (const char* text : {"null", "[]", "[1]", R"({"version": "1", "entries": [{"seq_id": 1}]})"}) {
    EXPECT_FALSE(readFlightRecord(boost::json::parse(text), "trace_0")) << text;
  }
}

TEST(FlightReader, ReadsTheFirstFormatAndKeepsLittle) {
  JsonArray entries;
  for (int sequence = 1; sequence <= 2000; ++sequence) {
    entries.push_back(
        JsonObject{{"pg_id", 0}, {"seq_id", sequence}, {"profiling_name", "nccl:all_reduce"}, {"state", "completed"}});
  }
  const auto record = readFlightRecord(entries, "run7/trace_12.pkl.bz2").value();
  EXPECT_EQ(record.rank, 12);
  EXPECT_EQ(record.entries.size(), 4U);
  EXPECT_EQ(record.groups.at(0).completed, 2000);
  EXPECT_FALSE(readFlightRecord(entries, "run7/trace.json")->rank);
}

TEST(FlightReader, PairsStatusWithGroupsWhenThereAreNoEntries) {
  const auto record = readFlightRecord(boost::json::parse(R"({
    "pg_config": {"10": {"ranks": "[1, 3, 5, 6]"}, "9": {"ranks": "[0, 1]"}},
    "pg_status": {"1": {"last_enqueued_collective": "4", "last_started_collective": "-1"},
                  "4": {"last_enqueued_collective": "8"}}})"),
                                       "trace_1")
                          .value();
  EXPECT_EQ(record.groups.at(0).enqueued, 8);
  EXPECT_THAT(record.groups.at(0).members, testing::ElementsAre(RankRun{1, 2, 3}, RankRun{6, 1, 1}));
  EXPECT_EQ(record.groups.at(1).enqueued, 4);
  EXPECT_FALSE(record.groups.at(1).started);
}

}  // namespace inquest
