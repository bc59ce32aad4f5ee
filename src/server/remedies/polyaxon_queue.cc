#include "server/remedies/polyaxon_queue.h"

#include "bundle/format.h"
#include "execute/polyaxon/attachments.h"
#include "kubernetes/object_facts.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "remedy/policy.h"
#include "server/remedies/run_incidents.h"
#include "server/remedies/server_journal.h"

namespace inquest {
namespace {

constexpr const char* kAttachmentsCursor = "attachments for Polyaxon";

JsonObject waitingAttachments(Site& site) {
  const Json queue = parseJson(site.store.cursor(kAttachmentsCursor));
  return valueAt(queue, "runs").is_object() ? valueAt(queue, "runs").get_object() : JsonObject();
}

void changeAttachments(Site& site, const std::function<void(JsonObject&)>& change) {
  site.store.transact([&] {
    JsonObject runs = waitingAttachments(site);
    change(runs);
    site.store.setCursor(kAttachmentsCursor,
                         packJson(JsonObject{{"schema", "inquest.attachments/v1"}, {"runs", std::move(runs)}}));
  });
}

Result<void> attachStoredRun(Site& site, const std::string& run, const Json& entry) {
  const auto latest = site.filesOf(run).latestBundle();
  const auto bundle = latest ? site.stores.blobs->get(latest->name) : std::nullopt;
  if (!bundle) return {};
  site.checkLead();
  return attachToPolyaxon({textAt(entry, "target"), textAt(entry, "namespace")}, storedReportOf(site, run), *bundle,
                          site.settings);
}

}  // namespace

void queueForPolyaxon(Site& site, const Incident& failure) {
  constexpr size_t kMostWaiting = 1000;
  if (site.settings.polyaxon.url.empty() || modeFor(failure, site.settings.policy) == PolicyMode::kObserve) return;
  const std::vector<StoredPod> pods = site.store.podsOf(failure.run);
  const std::string target = pods.empty() ? "" : polyaxonTargetOf(pods.front().pod);
  if (target.empty()) return;
  changeAttachments(site, [&](JsonObject& runs) {
    if (runs.size() >= kMostWaiting && !runs.contains(failure.run)) {
      say("too many runs wait for Polyaxon, so nothing is attached to " + target);
      return;
    }
    runs[failure.run] = JsonObject{{"target", target},
                                   {"namespace", failure.space},
                                   {"revision", failure.revision},
                                   {"tries", 0},
                                   {"due", formatRfc3339(currentTime())}};
  });
}

void attachQueuedToPolyaxon(Site& site) {
  // The pauses double from a second, and add up to 18 hours.
  constexpr int kMostTries = 16;
  for (const auto& waiting : waitingAttachments(site)) {
    const Json& entry = waiting.value();
    if (site.isStopping || !pausedBy(site).empty()) return;
    if (instantAt(entry, "due") > currentTime()) continue;
    const auto attached = attachStoredRun(site, waiting.key(), entry);
    const int tries = smallNumberAt(entry, "tries");
    if (!attached) say("nothing is attached to " + textAt(entry, "target") + ": " + attached.error().message);
    changeAttachments(site, [&](JsonObject& runs) {
      Json* stored = runs.if_contains(waiting.key());
      // A later revision has taken its place.
      if (stored == nullptr || *stored != entry) return;
      if (attached || tries >= kMostTries) {
        runs.erase(waiting.key());
        return;
      }
      stored->as_object()["tries"] = tries + 1;
      stored->as_object()["due"] = formatRfc3339(currentTime() + std::chrono::seconds(1 << tries));
    });
  }
}

}  // namespace inquest
