#include "server/remedies/announcer.h"

#include "notify/notifier.h"
#include "os/machine.h"
#include "server/remedies/incident_view.h"
#include "server/remedies/run_incidents.h"

namespace inquest {

bool Announcer::isPartOfAnother(const Incident& incident) const {
  const bool needsPerson = incident.state == IncidentState::kProposed || incident.state == IncidentState::kRefused ||
                           incident.state == IncidentState::kFailed;
  if (needsPerson) return false;
  if (incident.kind == IncidentKind::kFailure) {
    const auto fault = faultBehind(site_, incident);
    return fault && (fault->run == incident.run || incident.opened - fault->opened < std::chrono::hours(1));
  }
  return incident.kind == IncidentKind::kWait &&
         (incident.state == IncidentState::kClosed || !site_.incidents.list({.followUpRun = incident.run}, 1).empty());
}

bool Announcer::consider(const Incident& incident) {
  const auto age = currentTime() - incident.opened;
  const auto isSent = [&](const std::string& channel) { return std::ranges::count(incident.notified, channel) > 0; };
  if (std::ranges::all_of(notificationChannels(site_.settings), isSent) ||
      age > std::chrono::days(1) + site_.settings.retry.queueAlert)
    return false;
  const bool isUnderWay = incident.state == IncidentState::kOpen || incident.state == IncidentState::kActing ||
                          incident.state == IncidentState::kWaiting;
  // It should say how the incident ended. But a wait is no news until its time is up, and anything else is by now.
  const Duration patience = incident.kind == IncidentKind::kFailure
                                ? site_.settings.serve.settle + std::chrono::minutes(1)
                                : std::chrono::seconds(30);
  if (isUnderWay && (incident.kind == IncidentKind::kWait || age < patience)) return true;
  if (isPartOfAnother(incident)) return false;
  const std::scoped_lock lock(mutex_);
  queued_.insert(incident.id);
  bell_.ring();
  return true;
}

void Announcer::announce(const std::string& id) {
  const auto incident = site_.incidents.find(id);
  if (!incident) return;
  for (const std::string& channel : notificationChannels(site_.settings)) {
    if (std::ranges::count(incident->notified, channel) > 0 || site_.isStopping) continue;
    site_.checkLead();
    const auto sent = sendNotification(channel, *incident, incidentAsJson(*incident), site_.settings);
    site_.noteState("notifications to " + channel, sent ? "" : sent.error().message);
    if (sent) site_.incidents.change(id, [&](Incident& stored) { stored.notified.push_back(channel); });
  }
}

void Announcer::workUntil(const std::stop_token& stop) {
  for (uint64_t heard = 0; !stop.stop_requested(); bell_.wait(heard, std::chrono::minutes(1), stop)) {
    std::unique_lock lock(mutex_);
    const std::set<std::string> ids = std::exchange(queued_, {});
    lock.unlock();
    for (const std::string& id : ids) site_.attempt("notifications", [&] { announce(id); });
  }
}

}  // namespace inquest
