#include "record/part_sender.h"

#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "store/recording/part_files.h"

namespace inquest {

Result<void> PartSender::sendFile(const ServerClient& server, const std::string& name, uint64_t size,
                                  const std::stop_token& stop) {
  constexpr size_t kLargestPiece = size_t{1} << 20U;
  for (uint64_t& sent = sent_[name]; sent < size;) {
    std::string bytes =
        readRange(fmt::format("{}/{}", folder_, name), sent, std::min<uint64_t>(size - sent, kLargestPiece));
    if (bytes.empty()) break;
    const auto receipt = server.appendToPart(std::string(baseName(folder_)), name, sent, std::move(bytes), stop);
    if (!receipt) {
      // It may have lost the part, which then has to start again.
      if (name != kEventsFile) run_.clear();
      return tl::unexpected(receipt.error());
    }
    if (receipt->is_null()) {
      sent = UINT64_MAX;
      break;
    }
    run_ = textAt(*receipt, "run");
    const auto has = static_cast<uint64_t>(integerAt(*receipt, "size").value_or(0));
    if (has < sent) sent_.clear();
    if (sent_.empty() || has == sent) return failure("the server's copy differs, and is sent again");
    sent = has;
  }
  return {};
}

Result<std::string> PartSender::send(const ServerClient& server, const std::stop_token& stop) {
  const std::string events(kEventsFile);
  const auto sizeOf = [&](const std::string& name) { return fileSize(fmt::format("{}/{}", folder_, name)); };
  // Measured in this order and sent in the other, so that nothing refers to what has not arrived.
  std::vector<std::pair<std::string, uint64_t>> files = {{events, sizeOf(events)}};
  std::vector<std::string> names = namesIn(folder_);
  std::erase_if(names, [&](const std::string& name) { return name == events || !isPartFile(name); });
  std::ranges::sort(names, std::ranges::greater(), [](const std::string& name) {
    return std::tuple(name.starts_with(kSeriesHeadPrefix), name == kSeriesIndexFile, name);
  });
  for (const std::string& name : names) files.emplace_back(name, sizeOf(name));
  if (run_.empty()) {
    constexpr size_t kLargestStart = size_t{1} << 20U;
    sent_.erase(events);
    files.emplace_back(events, readRange(fmt::format("{}/{}", folder_, events), 0, kLargestStart).find('\n') + 1);
  }
  for (const auto& [name, size] : files | std::views::reverse) {
    if (const auto done = sendFile(server, name, size, stop); !done) return tl::unexpected(done.error());
  }
  std::erase_if(
      sent_, [&](const auto& entry) { return entry.first != events && std::ranges::count(names, entry.first) == 0; });
  return run_;
}

}  // namespace inquest
