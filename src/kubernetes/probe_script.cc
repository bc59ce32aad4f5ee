#include <map>

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/text.h"
#include "kubernetes/probe.h"

namespace inquest {
namespace {

constexpr std::string_view kSectionMark = "==inquest== ";

/// `dmesg -r` gives "<4>[ 12.345678] NVRM: ...". A higher priority marks a line that some program wrote.
std::string datedKernelLines(std::string_view raw, std::optional<int64_t> bootSeconds, const std::string& node) {
  std::multimap<std::pair<int64_t, std::string_view>, std::string> byTime;
  for (const std::string_view line : split(raw, '\n')) {
    Cursor cursor(line);
    int64_t priority = 0;
    int64_t seconds = 0;
    if (!cursor.take('<') || !cursor.takeNumber(priority, 1, 4) || priority > 7 || !cursor.take(">[")) continue;
    const std::string_view stamped = line.substr(line.find('['));
    cursor.skipBlanks();
    const bool isDated = cursor.takeNumber(seconds, 1, 10) && bootSeconds;
    byTime.emplace(
        std::pair(seconds, stamped.substr(0, stamped.find(']'))),
        isDated ? fmt::format("{} {} kernel: {}", formatRfc3339(Instant(std::chrono::seconds(*bootSeconds + seconds))),
                              node, trim(stamped.substr(stamped.find(']') + 1)))
                : std::string(stamped));
  }
  std::string lines;
  for (const auto& [time, line] : byTime) lines.append(line).append("\n");
  return lines;
}

}  // namespace

std::string_view probeScript() {
  // SSM returns only the first 24,000 characters, so the log is thinned. A tool that is stuck in the driver
  // cannot be ended, so it runs last, and is not waited for.
  return R"sh(host=${INQUEST_HOST:-}
as_root=; [ "$(id -u)" = 0 ] || { sudo -n true 2>/dev/null && as_root='sudo -n'; }
section() { echo "==inquest== $1"; }
has_smi() { [ -e "$1/usr/bin/nvidia-smi" ] || [ -L "$1/usr/bin/nvidia-smi" ]; }
gke=/home/kubernetes/bin/nvidia
if has_smi "$host/run/nvidia/driver"; then smi="$as_root chroot $host/run/nvidia/driver /usr/bin/nvidia-smi"
elif [ -e "$host$gke/bin/nvidia-smi" ]; then smi="${host:+chroot $host} env LD_LIBRARY_PATH=$gke/lib64 $gke/bin/nvidia-smi"
elif [ -n "$host" ]; then has_smi "$host" && smi="chroot $host /usr/bin/nvidia-smi"
else smi=$(command -v nvidia-smi); fi
section boot; sed -n 's/^btime //p' /proc/stat
section persistence; if grep -qsx nvidia-persiste /proc/[0-9]*/comm; then echo running; else echo stopped; fi
section kernel
if log=$($as_root dmesg -r 2>/dev/null); then
  echo "$log" | grep -E 'Xid' | tail -n 40
  echo "$log" | grep -E 'NVRM|nvidia-nvswitch|amdgpu' | grep -v Xid | tail -n 30
else echo unreadable; fi
ask() { { { timeout 20 $smi "$@"; echo "status $?"; } 2>&1 </dev/null & } | timeout 25 cat; }
if [ -z "${smi:-}" ]; then said='status absent'; else said=$(ask); fi
status=$(echo "$said" | sed -n '$s/^status //p')
section smi-status; echo "$status"
section smi; echo "$said" | sed '$d'
section smi-query
[ "$status" = 0 ] && ask --format=csv --query-gpu=index,uuid,pci.bus_id,name,driver_version,ecc.errors.uncorrected.volatile.total | sed '$d'
section smi-rows
[ "$status" = 0 ] && ask --format=csv --query-remapped-rows=gpu_uuid,gpu_bus_id,remapped_rows.pending,remapped_rows.failure | sed '$d'
section end
)sh";
}

Result<ProbedNode> parseProbeOutput(const ProbeOutcome& outcome, const std::string& node) {
  std::map<std::string, std::string> sections;
  std::string current;
  for (const std::string_view line : split(outcome.output, '\n')) {
    if (line.starts_with(kSectionMark)) {
      sections[current = trim(line.substr(kSectionMark.size()))];
    } else {
      sections[current].append(line).append("\n");
    }
  }
  if (!sections.contains("boot")) return failure("the script did not run: " + shortened(trim(outcome.output), 200));
  const std::string status(trim(sections["smi-status"]));
  const bool hasKernelLog = sections.contains("kernel") && trim(sections["kernel"]) != "unreadable";
  std::string tool = status == "0" ? "answered" : "failed";
  if (isOneOf(status, {"", "124", "143"})) tool = "hung";
  if (status == "absent") tool = status;
  ProbedNode probed{{},
                    {{"node", node},
                     {"nvidia_smi", tool},
                     {"persistence_daemon", trim(sections["persistence"])},
                     {"kernel_log", hasKernelLog},
                     {"asked_for_gpu", outcome.askedForGpu},
                     {"gpu_problem", orNull(outcome.gpuProblem)}}};
  auto boot = parseInteger(trim(sections["boot"]));
  if (boot > INT32_MAX * int64_t{4} || boot < 0) boot.reset();
  probed.files = {{"nvidia-smi.txt", sections["smi"]},
                  {"nvidia-smi-gpus.csv", sections["smi-query"]},
                  {"nvidia-smi-rows.csv", sections["smi-rows"]},
                  {"nvidia-smi-in-pod.txt", outcome.gpuOutput},
                  {std::string(kKernelFile), datedKernelLines(sections["kernel"], boot, node)}};
  std::erase_if(probed.files, [](const CollectedFile& file) { return trim(file.text).empty(); });
  return probed;
}

}  // namespace inquest
