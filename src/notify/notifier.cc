#include "notify/notifier.h"

namespace inquest {

std::vector<std::string> notificationChannels(const Settings&) { return {}; }
Result<void> sendNotification(const std::string&, const Incident&, const Json&, const Settings&) { return {}; }

}  // namespace inquest
