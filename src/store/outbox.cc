#include "store/outbox.h"

#include <filesystem>
#include <random>
#include <ranges>

#include <fmt/format.h>

#include "os/machine.h"
#include "os/small_files.h"

namespace inquest {
namespace {

std::string freshItemId() {
  return fmt::format("{:017}-{:08x}", currentTime().time_since_epoch().count(), std::random_device()());
}

std::vector<std::string> itemsIn(const std::string& folder, std::initializer_list<std::string_view> endings) {
  const std::vector<std::string> names = namesIn(folder);
  std::vector<std::string> paths;
  for (const std::string_view ending : endings) {
    for (const std::string& name : names) {
      if (name.ends_with(ending)) paths.push_back(fmt::format("{}/{}", folder, name));
    }
  }
  return paths;
}

}  // namespace

Result<void> Outbox::addReport(JsonObject report) const {
  report["schema"] = kNodeReportSchema;
  return add("reports/" + freshItemId(), formatJsonLine(report));
}

Result<void> Outbox::add(const std::string& target, std::string_view body) const {
  const std::vector<std::string> paths = itemsIn(folder_, {".log", ".report"});
  uint64_t size = body.size();
  for (const std::string& path : paths | std::views::reverse) {
    std::error_code error;
    const uint64_t own = std::filesystem::file_size(path, error);
    size += error ? 0 : own;
    if (size > kLargest) unlink(path.c_str());
  }
  return makeOwnFolder(folder_).and_then([&] {
    return replaceFile(fmt::format("{}/{}.{}", folder_, freshItemId(), target.starts_with("logs/") ? "log" : "report"),
                       fmt::format("{}\n{}", target, body));
  });
}

std::optional<Outbox::Item> Outbox::next(const std::function<bool(const std::string&)>& isDue) const {
  for (const std::string& path : itemsIn(folder_, {".report", ".log"})) {
    if (!isDue(path)) continue;
    const auto text = readTrustedFile(path);
    if (const size_t end = text ? text->find('\n') : std::string::npos; end != std::string::npos)
      return Item{path, text->substr(0, end), text->substr(end + 1)};
  }
  return std::nullopt;
}

void Outbox::remove(const Item& item) { unlink(item.file.c_str()); }

}  // namespace inquest
