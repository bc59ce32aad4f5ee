#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <set>
#include <system_error>

#include <fmt/format.h>

#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/format.h"

namespace inquest {
namespace {

using ArchiveEntries = std::vector<std::pair<std::string, std::string_view>>;

/// A name that is safe to unpack, and that no other file has.
std::string storedName(std::string_view folder, std::string_view source, std::set<std::string>& taken) {
  constexpr size_t kLongestPart = 200;
  std::string name(folder);
  for (const std::string_view part : split(source, '/')) {
    if (isOneOf(part, {"", ".", ".."})) continue;
    name += '/';
    for (const char c : part.substr(0, kLongestPart)) name += isWordChar(c) || c == '.' || c == '-' ? c : '_';
  }
  // What was packed is stored unpacked.
  for (const std::string_view ending : {".gz", ".zst", ".xz", ".bz2"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  std::string unique = name;
  for (size_t number = taken.size(); !taken.insert(unique).second; ++number)
    unique = fmt::format("{}.{}", name, number);
  return unique;
}

JsonArray listFiles(const std::vector<BundledFile>& files, std::string_view folder, Instant collected,
                    ArchiveEntries& entries) {
  std::set<std::string> taken;
  return jsonArray(files, [&](const BundledFile& file) {
    const std::string& path = entries.emplace_back(storedName(folder, file.source, taken), file.text).first;
    return JsonObject{{"path", path},
                      {"source", file.source},
                      {"collected", formatRfc3339(collected)},
                      {"author", orNull(file.author)},
                      {"custody", file.isCollected ? "collected" : "supplied"},
                      {"bytes", file.text.size()},
                      {"sha256", sha256Of(file.text)},
                      {"cut", file.isCut}};
  });
}

std::string manifestOf(const Bundle& bundle, ArchiveEntries& entries) {
  const auto gapJson = [](const Gap& gap) {
    return JsonObject{{"what", gap.what}, {"why", gap.why}, {"command", orNull(gap.command)}};
  };
  return formatJson(JsonObject{{"schema", kBundleSchema},
                               {"version", bundle.programVersion},
                               {"now", formatRfc3339(bundle.now)},
                               {"timezone", JsonObject{{"name", bundle.zoneName},
                                                       {"offset_minutes", bundle.zoneOffsetMinutes},
                                                       {"given", bundle.zoneWasGiven}}},
                               {"redacted", bundle.isRedacted},
                               {"anonymized", bundle.isAnonymized},
                               {"model_revision", orNull(bundle.modelRevision)},
                               {"attempt", orNull(bundle.attempt)},
                               {"runs", bundle.runs},
                               {"artifacts", listFiles(bundle.artifacts, "evidence", bundle.now, entries)},
                               {"rules", listFiles(bundle.ruleFiles, "rules", bundle.now, entries)},
                               {"gaps", jsonArray(bundle.gaps, gapJson)}});
}

Result<void> writeArchive(int descriptor, const ArchiveEntries& entries, Instant now) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> out(archive_write_new(), archive_write_free);
  archive_write_add_filter_gzip(out.get());
  archive_write_set_format_pax_restricted(out.get());
  archive_write_set_bytes_in_last_block(out.get(), 1);
  bool good = archive_write_open_fd(out.get(), descriptor) == ARCHIVE_OK;
  for (const auto& [name, text] : entries) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), (std::string(kBundleFolder) + name).c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
    archive_entry_set_size(entry.get(), std::ssize(text));
    archive_entry_set_mtime(entry.get(), std::chrono::system_clock::to_time_t(now), 0);
    good = good && archive_write_header(out.get(), entry.get()) == ARCHIVE_OK &&
           archive_write_data(out.get(), text.data(), text.size()) == std::ssize(text);
  }
  if (good && archive_write_close(out.get()) == ARCHIVE_OK) return {};
  return failure(std::generic_category().message(archive_errno(out.get())));
}

}  // namespace

Result<void> writeBundleTo(int descriptor, const Bundle& bundle) {
  const std::string readable = "# inquest report\n" + bundle.reportText;
  ArchiveEntries entries = {
      {std::string(kManifestName), {}}, {"report.txt", readable}, {"report.json", bundle.reportJson}};
  const std::string manifest = manifestOf(bundle, entries);
  entries.front().second = manifest;
  size_t total = 0;
  for (const auto& [name, text] : entries) total += kBundleFolder.size() + name.size() + text.size();
  if (total > kLargestBundle) return failure(fmt::format("it would hold more than {} GiB", kLargestBundle >> 30U));

  return writeArchive(descriptor, entries, bundle.now);
}

Result<std::string> packBundle(const Bundle& bundle) {
  const int descriptor = memfd_create("bundle", MFD_CLOEXEC);
  if (descriptor < 0) return failure(std::generic_category().message(errno));
  auto packed = writeBundleTo(descriptor, bundle).and_then([&]() -> Result<std::string> {
    std::string bytes(static_cast<size_t>(lseek(descriptor, 0, SEEK_END)), '\0');
    if (pread(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
      return failure("it is too large to read back");
    return bytes;
  });
  close(descriptor);
  return packed;
}

Result<void> writeBundle(const std::string& path, const Bundle& bundle) {
  const auto fail = [&](const std::string& why) {
    return failure(fmt::format("cannot write the bundle {}: {}", path, why));
  };
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    return fail("it is not a regular file");
  // Only its owner can read it, since logs can hold more than any redaction knows.
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return fail(std::generic_category().message(errno));
  Result<void> written = writeBundleTo(descriptor, bundle);
  if (written && (fsync(descriptor) != 0 || rename(temporary.c_str(), path.c_str()) != 0))
    written = failure(std::generic_category().message(errno));
  close(descriptor);
  if (written) return {};
  unlink(temporary.c_str());
  return fail(written.error().message);
}

}  // namespace inquest
