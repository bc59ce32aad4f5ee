#include "remedy/slurm/retry_mark.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/url.h"
#include "remedy/retry_json.h"

namespace inquest {
namespace {

constexpr std::string_view kMarkStart = "inquest-retry:1:";
constexpr std::string_view kLineageStart = "inquest-lineage:1:";

std::string_view wordAfter(std::string_view text, std::string_view start) {
  const size_t at = text.find(start);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + start.size());
  return text.substr(0, text.find_first_of(" \n"));
}

}  // namespace

bool isPlainJobId(std::string_view text) {
  const auto parts = split(text, '_');
  return !text.empty() && parts.size() <= 2 && std::ranges::all_of(parts, [](std::string_view part) {
    return !part.empty() && part.size() <= 10 && std::ranges::all_of(part, isDigit);
  });
}

std::optional<RetryMark> markIn(std::string_view text) {
  constexpr int64_t kMostRetries = 1'000'000;
  const auto fields = split(wordAfter(text, kMarkStart), ':');
  if (fields.size() < 3 || !isPlainJobId(fields[0])) return std::nullopt;
  return RetryMark{std::string(fields[0]), parseInteger(fields[1]).value_or(0),
                   static_cast<int>(std::clamp<int64_t>(parseInteger(fields[2]).value_or(0), 0, kMostRetries)),
                   fields.back() == "held"};
}

std::string commentWith(std::string_view comment, const RetryMark& mark) {
  comment = comment.substr(0, comment.find(kMarkStart));
  return fmt::format("{}{}{}{}:{}:{}{}", comment, comment.empty() || comment.ends_with(';') ? "" : ";", kMarkStart,
                     mark.job, mark.submitted, mark.retries, mark.isHeld ? ":held" : "");
}

std::string lineageAsWord(Lineage lineage) {
  // The accounting's column holds 64 kB.
  constexpr size_t kMostListed = 256;
  if (lineage.failed) {
    for (std::vector<std::string>* list : {&lineage.failed->nodes, &lineage.failed->devices})
      list->resize(std::min(list->size(), kMostListed));
  }
  return fmt::format("{}{}", kLineageStart, base64Encoded(formatJsonLine(lineageAsJson(lineage))));
}

std::optional<Lineage> lineageIn(std::string_view submitLine) {
  const Json json = parseJson(base64Decoded(wordAfter(submitLine, kLineageStart)).value_or(""));
  return json.is_object() ? std::optional(lineageOf(json)) : std::nullopt;
}

}  // namespace inquest
