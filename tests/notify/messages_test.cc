#include "notify/messages.h"

#include <gmock/gmock.h>

#include "notify/notifier.h"
#include "readers/document.h"
#include "server/remedies/incident_view.h"

namespace inquest {
namespace {

constexpr Instant kNotifiedAt{std::chrono::hours(500'000)};

Incident incidentToNotify() {
  Incident incident{.id = "failure-4be02",
                    .opened = kNotifiedAt - std::chrono::days(2),
                    .cause = Cause::kGpuLost,
                    .title = "GPU fell off the bus",
                    .target = "job/train",
                    .space = "ml",
                    .node = "gpu-4",
                    .state = IncidentState::kProposed,
                    .why = "policy proposes"};
  incident.plan.summary = "PRIVATE";
  incident.plan.notes = {"PRIVATE"};
  incident.plan.changes = {{"--resume", "PRIVATE", "PRIVATE"}};
  incident.plan.steps = {{{.kind = StepKind::kCreate, .why = "PRIVATE", .subject = "job/train-r1", .data = "PRIVATE"},
                          {"PRIVATE"},
                          {StepResult::kPlanned, "PRIVATE"}}};
  incident.recovery = Recovery{.summary = "PRIVATE"};
  return incident;
}

TEST(Notifications, CarryTheStepsAndNoneOfTheWorkloadsWords) {
  const Incident incident = incidentToNotify();
  const Json webhook = webhookMessage(incident, incidentAsJson(incident), "", kNotifiedAt);
  for (const Json& message :
       {webhook, Json(slackMessage(incident, "")), Json(alertmanagerMessage(incident, "", kNotifiedAt))}) {
    EXPECT_THAT(packJson(message),
                testing::AllOf(testing::HasSubstr("GPU fell off the bus"), testing::HasSubstr("job/train-r1"),
                               testing::HasSubstr("policy proposes"), testing::Not(testing::HasSubstr("PRIVATE"))));
  }
  EXPECT_EQ(textAt(webhook, "schema"), "inquest.notification/v1");
  EXPECT_EQ(textAt(webhook, "incident.namespace"), "ml");
  EXPECT_TRUE(valueAt(webhook, "url").is_null());
}

TEST(Notifications, LinkToTheDashboardWithoutItsToken) {
  EXPECT_EQ(linkToIncident(incidentToNotify(), "https://a:b@inquest.example/ui/?token=secret"),
            "https://inquest.example/ui/incidents/failure-4be02");
  EXPECT_EQ(linkToIncident(incidentToNotify(), ""), "");
}

TEST(Notifications, MakeNoMentionOrLinkOfANameInSlack) {
  Incident incident = incidentToNotify();
  incident.title = incident.user = "<!channel> & <https://other.example|here>";
  incident.why = std::string(10'000, '&');
  const Json message = slackMessage(incident, "");
  EXPECT_EQ(textAt(message, "text"), "inquest: &lt;!channel&gt; &amp; &lt;https://other.example|here&gt;");
  EXPECT_EQ(packJson(message).find_first_of("<>"), std::string::npos);
  ASSERT_EQ(itemsAt(message, "blocks").size(), 4);
  for (const Json& block : itemsAt(message, "blocks")) {
    EXPECT_EQ(textAt(block, "text.type"), "plain_text");
    EXPECT_LE(textAt(block, "text.text").size(), 3000);
  }
}

TEST(Notifications, FireForAnHourFromTheirSendingWithBoundedLabels) {
  Incident incident = incidentToNotify();
  incident.scheduler = Scheduler::kSlurm;
  incident.space = std::string(5000, 'p');
  incident.node = "";
  incident.plan.steps.resize(500);
  const Json alert = alertmanagerMessage(incident, "https://inquest.example/incidents/x", kNotifiedAt).at(0);
  EXPECT_EQ(instantAt(alert, "startsAt"), incident.opened);
  EXPECT_EQ(instantAt(alert, "endsAt"), kNotifiedAt + std::chrono::hours(1));
  EXPECT_EQ(textAt(alert, "labels.severity"), "warning");
  EXPECT_THAT(textAt(alert, "labels.partition").size(), testing::AllOf(testing::Gt(200), testing::Le(256)));
  EXPECT_TRUE(valueAt(alert, "labels.node").is_null());
  EXPECT_THAT(textAt(alert, "annotations.plan"), testing::EndsWith("and 490 more"));
  EXPECT_EQ(textAt(alert, "generatorURL"), "https://inquest.example/incidents/x");
}

TEST(Notifications, KeepAMistypedSlackAddressOutOfTheError) {
  Settings settings;
  settings.notifications.slack.url = "hooks/services/SECRET";
  EXPECT_THAT(notificationChannels(settings), testing::ElementsAre("slack"));
  const auto sent = sendNotification("slack", incidentToNotify(), {}, settings);
  ASSERT_FALSE(sent);
  EXPECT_EQ(sent.error().message, "Slack: the address must start with http:// or https://");
}

}  // namespace
}  // namespace inquest
