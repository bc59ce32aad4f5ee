#include "record/sample_notes.h"

#include "base/text.h"
#include "readers/recorded/usage_document.h"

namespace inquest {

void writeSample(PartWriter& writer, const UsageSample& sample, Instant now,
                 const std::function<bool(const SeriesKey&)>& keeps) {
  for (const auto& [key, value] : sample.readings) {
    if (keeps(key)) writer.addValue(key, now, value);
  }
  writer.noteDevices(sample.devices, now);
  writer.noteAbsences(sample.absent, now);
  for (const XidEvent& xid : sample.xids)
    writer.addEvent("xid", xid.time, {{"code", xid.code}, {"device", usedDeviceAsJson({.device = xid.device})}});
}

Duration samplingPause(const RecordSettings& settings, Duration age) {
  return age < std::chrono::minutes(1) ? std::min<Duration>(settings.interval, std::chrono::seconds(1))
                                       : settings.interval;
}

void takeSlurmLimits(const std::function<std::string(const char*)>& variable, SampleTarget& target) {
  constexpr double kMegabyte = 1 << 20;
  const auto number = [&](const char* name) { return static_cast<double>(parseInteger(variable(name)).value_or(0)); };
  const double cpus = number("SLURM_CPUS_ON_NODE");
  const double megabytes =
      number("SLURM_MEM_PER_NODE") > 0 ? number("SLURM_MEM_PER_NODE") : cpus * number("SLURM_MEM_PER_CPU");
  if (cpus > 0) target.cpuLimit = cpus;
  if (megabytes > 0) target.memoryLimit = megabytes * kMegabyte;
}

}  // namespace inquest
