#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/words.h"
#include "readers/host/host_formats.h"
#include "readers/host/tool_line.h"

namespace inquest {
namespace {

bool isDfAmount(std::string_view word) {
  return isDigit(word.front()) && word.find_first_not_of("0123456789.,kKMGTPEBi") == std::string_view::npos;
}

bool isDfZero(std::string_view amount) { return amount.find_first_of("123456789") == std::string_view::npos; }

/// Images and the kernel's own file systems are always full, and no job writes to /boot.
bool isNeverWritten(std::span<const std::string_view> sourceAndType, std::string_view mount) {
  const auto isImage = [](std::string_view word) {
    return startsWithAny(word,
                         {"/dev/loop", "/dev/sr", "squash", "fuse.squash", "snapfuse", "fuse.snapfuse", "cvmfs"}) ||
           isOneOf(word, {"iso9660", "udf", "erofs", "cramfs", "composefs", "efivarfs", "devfs", "devtmpfs"}) ||
           containsAny(word, {".sqsh", ".squashfs", ".sif", ".iso", ".AppImage"});
  };
  const std::string folder = fmt::format("{}/", mount);
  return std::ranges::any_of(sourceAndType, isImage) || mount == "/dev" ||
         startsWithAny(folder, {"/snap/", "/var/lib/snapd/", "/cvmfs/", "/proc/", "/sys/", "/boot/", "/rofs/",
                                "/cdrom/", "/run/credentials/", "/run/initramfs/", "/run/rootfsbase/", "/tmp/.mount_"});
}

/// The place of "Use%" in a row that ends "size used available use% /mount".
std::optional<size_t> dfPercentColumn(const std::vector<std::string_view>& words) {
  for (size_t at = 3; at + 1 < words.size(); ++at) {
    if (words[at].ends_with('%') && words[at + 1].starts_with('/') && isDfAmount(words[at - 1]) &&
        isDfAmount(words[at - 2]) && isDfAmount(words[at - 3])) {
      return at;
    }
  }
  return std::nullopt;
}

void readDf(std::span<const NumberedLine> lines, Notes& notes) {
  bool countsInodes = false;
  std::string_view above;
  // A container shows one file system at many mount points.
  std::set<std::string> seen;
  for (const NumberedLine& numbered : lines) {
    const ToolLine line(numbered.text);
    const std::string_view previous = std::exchange(above, line.text);
    if (!contains(line.text, "%")) continue;
    if (contains(line.text, "Mounted on")) countsInodes = contains(line.text, "IUse%");
    if (!contains(line.text, " /") && !contains(line.text, "\t/")) continue;
    std::vector<std::string_view> words = wordsOf(line.text);
    // A long name stands on a line of its own.
    const bool isWrapped = !previous.empty() && !contains(previous, " ") && dfPercentColumn(words).value_or(5) <= 4 &&
                           (isDfAmount(words.front()) || contains(previous, "/"));
    if (isWrapped) words.insert(words.begin(), previous);
    const auto at = dfPercentColumn(words);
    if (!at || isDfZero(words[*at - 3]) || (words[*at] != "100%" && !isDfZero(words[*at - 1]))) continue;

    const std::string_view mount(words[*at + 1].data(), line.text.data() + line.text.size());
    if (isNeverWritten(std::span(words).first(*at - 3), mount)) continue;
    std::string_view rule = countsInodes ? "df.no_inodes" : "df.full";
    if (isOneOf(mount, {"/dev/shm", "/run/shm"})) rule = "df.shm_full";
    if (!seen.insert(fmt::format("{} {} {}", line.label, rule, fmt::join(std::span(words).first(*at), " "))).second)
      continue;
    notes.addFault(rule, {numbered.number, fmt::format("{}", fmt::join(words, " ")), {}, nodeOfToolLabel(line.label)})
        .fields["mount"] = mount;
  }
}

}  // namespace

TextReader dfReader() {
  return {{"% mounted on", "capacity mounted on", "0 100% /", "0  100% /", "100% /dev/shm"}, readDf};
}

}  // namespace inquest
