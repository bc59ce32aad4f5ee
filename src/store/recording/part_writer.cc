#include "store/recording/part_writer.h"

#include <sys/stat.h>

#include <random>

#include <fmt/format.h>

#include "os/small_files.h"
#include "readers/document.h"
#include "readers/recorded/usage_document.h"
#include "store/recording/part_files.h"

namespace inquest {

Result<PartWriter> PartWriter::create(const std::string& runFolder, JsonObject start, Instant now) {
  std::random_device random;
  const std::string folder = fmt::format("{}/part-{:08x}{:08x}{:08x}", runFolder, random(), random(), random());
  const std::string runs = runFolder.substr(0, runFolder.rfind('/'));
  JsonObject first{{"schema", kPartSchema}, {"kind", "start"}, {"time", formatRfc3339(now)}};
  for (auto& field : start) first[field.key()] = std::move(field.value());
  return makeFolder(runs, S_IRWXU)
      .and_then([&] { return makeFolder(runFolder, S_IRWXU); })
      .and_then([&] { return makeFolder(folder, S_IRWXU); })
      .and_then([&] { return appendToFile(fmt::format("{}/{}", folder, kEventsFile), formatJsonLine(first)); })
      .map([&](uint64_t) { return PartWriter(folder, now); });
}

void PartWriter::addEvent(std::string_view kind, Instant time, JsonObject fields) {
  // A flood of one kind must not crowd out the others.
  constexpr size_t kLargestKind = size_t{2} << 20U;
  size_t& size = eventSizes_[std::string(kind)];
  if (size > kLargestKind) return;
  fields["kind"] = kind;
  fields["time"] = formatRfc3339(time);
  const std::string line = formatJsonLine(fields);
  size += line.size();
  check(appendToFile(fmt::format("{}/{}", folder_, kEventsFile), line));
}

void PartWriter::noteDevices(const std::vector<UsedDevice>& devices, Instant now) {
  if (devices.empty() || devices == devices_) return;
  devices_ = devices;
  addEvent("devices", now, {{"devices", jsonArray(devices, usedDeviceAsJson)}});
}

void PartWriter::noteAbsences(const std::vector<Absence>& absent, Instant now) {
  constexpr size_t kMostAbsences = 200;
  for (const Absence& absence : absent) {
    if (absent_.size() < kMostAbsences && absent_.insert(absence).second)
      addEvent("absent", now, {{"what", absence.what}, {"why", absence.why}});
  }
}

bool PartWriter::addOutput(std::string_view lines, Instant now, uint64_t runShare) {
  check(output_.append(lines, now));
  if (!output_.isFull()) return false;
  const size_t parts = namesIn(folder_.substr(0, folder_.rfind('/'))).size();
  return output_.startSegment(runShare / std::max<size_t>(parts, 1));
}

void PartWriter::addEvidence(std::string_view name, std::string_view text) {
  constexpr size_t kMostEvidence = size_t{64} << 20U;
  evidenceSize_ += text.size();
  if (evidenceSize_ <= kMostEvidence)
    check(appendToFile(fmt::format("{}/{}{}", folder_, kEvidencePrefix, asFileName(name)), text));
}

void PartWriter::flush(Instant now) { check(series_.flush(now)); }

void PartWriter::finish(Instant now, JsonObject fields) {
  check(series_.close());
  addEvent("end", now, std::move(fields));
}

}  // namespace inquest
