#include "node/snapshot_draft.h"

#include <fmt/format.h>

#include "os/machine.h"
#include "readers/document.h"

namespace inquest {

Counters::Counters(const Json& saved, std::string boot, Instant now) : boot_(std::move(boot)), now_(now), since_(now) {
  if (textAt(saved, "boot") != boot_ || !valueAt(saved, "values").is_object() || !valueAt(saved, "held").is_object())
    return;
  since_ = std::min(instantAt(saved, "time").value_or(now), now);
  base_ = valueAt(saved, "values").as_object();
  held_ = valueAt(saved, "held").as_object();
}

Json Counters::growthOf(const std::string& key, std::optional<int64_t> value) {
  if (!value) return {};
  current_[key] = *value;
  const auto before = base_.contains(key) ? integerAt(base_.at(key), "") : std::nullopt;
  if (before >= 0 && *before <= *value) return *value - *before;
  base_[key] = *value;
  changed_ = true;
  return {};
}

bool Counters::everHeld(const std::string& key, bool holds) {
  if (holds && held_.emplace(key, true).second) changed_ = true;
  return held_.contains(key);
}

int64_t Counters::seconds() const { return std::chrono::round<std::chrono::seconds>(now_ - since_).count(); }

Json Counters::toSave() const {
  const bool isOld = now_ - since_ > kWindow && !current_.empty();
  if (!isOld && !changed_) return {};
  return JsonObject{{"schema", "inquest.counters/v1"},
                    {"boot", boot_},
                    {"time", formatRfc3339(isOld ? now_ : since_)},
                    {"values", isOld ? current_ : base_},
                    {"held", held_}};
}

SnapshotDraft::SnapshotDraft(const Settings& all, std::string folderForLocks, const Json& savedCounters)
    : settings(all),
      tree(all.root),
      lockFolder(std::move(folderForLocks)),
      now(currentTime()),
      counters(savedCounters, tree.bootId(), now),
      document({{"schema", kSnapshotSchema},
                {"node", all.node},
                {"time", formatRfc3339(now)},
                {"boot", orNull(tree.bootId())},
                {"growth_seconds", counters.seconds()}}) {
  if (const auto boot = tree.bootTime())
    document["uptime_seconds"] = std::chrono::round<std::chrono::seconds>(now - *boot).count();
}

JsonArray& SnapshotDraft::list(std::string_view key) {
  return document.emplace(key, JsonArray()).first->value().as_array();
}

void SnapshotDraft::looked(std::string_view check, std::string what) {
  list("checks").emplace_back(JsonObject{{"check", check}, {"looked_at", std::move(what)}});
}

void SnapshotDraft::couldNotLook(std::string_view check, const std::string& why, bool hung) {
  if (isOn(check)) list("gaps").emplace_back(JsonObject{{"check", check}, {"why", why}, {"hung", hung}});
}

ChildOptions SnapshotDraft::alone(std::string_view name, Duration timeout, AtDeadline atDeadline) const {
  std::string file(name.substr(0, UINT8_MAX - 8));
  std::ranges::replace(file, '/', '_');
  return {timeout, atDeadline, fmt::format("{}/{}.lock", lockFolder, file)};
}

NodeFiles SnapshotDraft::finish() const {
  NodeFiles all{settings.node, now, {{std::string(kSnapshotFile), formatJson(document)}}};
  all.files.insert(all.files.end(), files.begin(), files.end());
  return all;
}

}  // namespace inquest
