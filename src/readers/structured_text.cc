#include "readers/structured_text.h"

#include "base/cursor.h"

namespace inquest {
namespace {

bool opensJson(std::string_view text) {
  Cursor cursor(text);
  const auto isSpace = [](char c) { return isBlank(c) || c == '\n' || c == '\r'; };
  if (cursor.take('[')) cursor.takeWhile(isSpace);
  if (!cursor.take('{')) return false;
  cursor.takeWhile(isSpace);
  return cursor.peek() == '"';
}

/// A log of JSON lines can be of any size, and must not be taken for a document.
bool hasKnownKeys(std::string_view text) {
  const std::string_view firstLine = text.substr(0, text.find('\n'));
  if (trim(firstLine).ends_with('}')) text = firstLine;
  return containsAny(text, {R"("apiVersion")",
                            R"("involvedObject")",
                            R"("containerStatuses")",
                            R"("allocatable")",
                            R"("reservedFor")",
                            R"("DCGM )",
                            R"("Overall Health")",
                            R"("pg_config")",
                            R"("collective_seq_id")",
                            R"("card0")",
                            R"("gpu_data")",
                            R"("bdf")",
                            R"("total_uncorrectable_count")",
                            R"("un_res")",
                            R"("jobs")",
                            R"("Slurm")",
                            R"("slurm")",
                            R"("reason_changed_at")",
                            R"("inquest.snapshot/)",
                            R"("looked_at")",
                            R"("inquest.look/)",
                            R"("inquest.usage/)",
                            R"("beside_scheduler")",
                            R"("MinCPUsNode")",
                            R"("resultType")"});
}

}  // namespace

Layout layoutOf(std::string_view start) {
  constexpr int kMostLinesAbove = 4;
  if (containsAny(start.substr(0, 64),
                  {R"("inquest.snapshot/)", R"("inquest.look/)", R"("inquest.run/)", R"("inquest.usage/)",
                   R"("inquest.capacity/)", R"("inquest.precedents/)", R"("inquest.polyaxon/)"}))
    return {Structure::kJson};
  if (startsWithAny(start, {"# inquest report", "schema: inquest.rules/"}) ||
      contains(start.substr(0, 64), R"("schema": "inquest.)"))
    return {Structure::kOwnReport};
  size_t offset = 0;
  for (int above = 0; above <= kMostLinesAbove && offset < start.size();) {
    const std::string_view rest = start.substr(offset);
    const std::string_view line = trim(rest.substr(0, rest.find('\n')));
    if (startsWithAny(line, {"<?xml", "<nvidia_smi_log"}))
      return {contains(rest, "<nvidia_smi_log") ? Structure::kNvidiaXml : Structure::kNone, offset};
    if (!line.empty() && opensJson(trim(rest)))
      return {hasKnownKeys(trim(rest)) ? Structure::kJson : Structure::kNone, offset};
    if (startsWithAny(line, {"apiVersion:", "- apiVersion:", "kind: "}) ||
        isOneOf(line, {"items:", "metadata:", "spec:", "status:"})) {
      return {Structure::kYaml, offset};
    }
    if (!line.empty() && !line.starts_with('#') && line != "---") ++above;
    offset += std::min(rest.find('\n'), rest.size() - 1) + 1;
  }
  return {};
}

}  // namespace inquest
