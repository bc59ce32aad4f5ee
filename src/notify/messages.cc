#include "notify/messages.h"

#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "base/url.h"
#include "readers/document.h"

namespace inquest {
namespace {

constexpr size_t kMostSteps = 10;
/// Five times as much, if all of it must be escaped, is within the 3,000 characters of one of Slack's sections.
constexpr size_t kLongestText = 500;
constexpr size_t kLongestLabel = 253;

std::string bounded(std::string_view text, size_t limit = kLongestText) { return shortened(printable(text), limit); }

std::span<const PlannedStep> firstSteps(const Plan& plan) {
  return std::span(plan.steps).first(std::min(plan.steps.size(), kMostSteps));
}

const std::string& subjectOfStep(const Step& step) { return step.subject.empty() ? step.node : step.subject; }

/// "cordon gpu-4 (done), evict pod/a (planned)".
std::string stepsInWords(const Plan& plan) {
  std::string words;
  for (const auto& [step, command, outcome] : firstSteps(plan))
    words += fmt::format("{}{} {} ({})", words.empty() ? "" : ", ", nameOf(step.kind), subjectOfStep(step),
                         nameOf(outcome.result));
  if (plan.steps.size() > kMostSteps) words += fmt::format(", and {} more", plan.steps.size() - kMostSteps);
  return words;
}

std::string stateInWords(const Incident& incident) {
  return fmt::format("{}{}{}", nameOf(incident.state), incident.why.empty() ? "" : ": ", incident.why);
}

std::string_view wordForSpace(const Incident& incident) {
  return incident.scheduler == Scheduler::kSlurm ? "partition" : "namespace";
}

std::string placeInWords(const Incident& incident) {
  std::string words = incident.target;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) words += fmt::format(", {} {}", name, value);
  };
  add(wordForSpace(incident), incident.space);
  add("user", incident.user);
  if (incident.target != "node/" + incident.node) add("node", incident.node);
  add("device", incident.device);
  return words;
}

/// These three are all that can make a mention or a link.
std::string escapedForSlack(std::string_view text) {
  std::string out;
  for (const char c : text) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      default: out += c;
    }
  }
  return out;
}

/// Whether a person has to do something.
bool callsForPerson(const Incident& incident) {
  return incident.state != IncidentState::kDone && incident.state != IncidentState::kClosed &&
         incident.state != IncidentState::kRejected;
}

}  // namespace

std::string linkToIncident(const Incident& incident, std::string_view dashboard) {
  // The address that `serve` prints has a token in its query, which must not go along.
  const auto url = parseUrl(dashboard);
  return url ? url->base() + "/incidents/" + urlEncoded(incident.id) : "";
}

JsonObject webhookMessage(const Incident& incident, const Json& body, const std::string& link, Instant now) {
  JsonObject shown;
  for (const char* key : {"id", "kind", "state", "why", "opened", "scheduler", "domain", "cause", "title", "target",
                          "run", "revision", "namespace", "partition", "user", "node", "device", "approver"})
    shown[key] = valueAt(body, key);
  shown["steps"] = jsonArray(firstSteps(incident.plan), [](const PlannedStep& planned) {
    return JsonObject{{"kind", nameOf(planned.step.kind)},
                      {"subject", orNull(subjectOfStep(planned.step))},
                      {"result", nameOf(planned.outcome.result)}};
  });
  shown["step_count"] = incident.plan.steps.size();
  return {{"schema", "inquest.notification/v1"},
          {"event", "incident"},
          {"time", formatRfc3339(now)},
          {"url", orNull(link)},
          {"incident", std::move(shown)}};
}

JsonObject slackMessage(const Incident& incident, const std::string& link) {
  const std::string title = fmt::format("inquest: {}", incident.title);
  JsonArray blocks;
  const auto addSection = [&](JsonObject text) {
    blocks.emplace_back(JsonObject{{"type", "section"}, {"text", std::move(text)}});
  };
  const std::string steps = stepsInWords(incident.plan);
  for (const std::string& line :
       {title, placeInWords(incident), "State: " + stateInWords(incident), steps.empty() ? "" : "Plan: " + steps}) {
    if (!line.empty()) addSection({{"type", "plain_text"}, {"text", escapedForSlack(bounded(line))}, {"emoji", false}});
  }
  if (!link.empty())
    addSection({{"type", "mrkdwn"},
                {"text", fmt::format("<{}|{}>", escapedForSlack(link),
                                     incident.state == IncidentState::kProposed ? "Review the plan" : "Open it")},
                {"verbatim", true}});
  return {{"text", escapedForSlack(bounded(title))},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"blocks", std::move(blocks)}};
}

JsonArray alertmanagerMessage(const Incident& incident, const std::string& link, Instant now) {
  // It is sent once, so it must outlast the receivers' group_wait and group_interval, but not their repeat_interval.
  constexpr std::chrono::hours kFiresFor(1);
  JsonObject labels{{"alertname", "InquestIncident"}, {"severity", callsForPerson(incident) ? "warning" : "info"}};
  const auto label = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) labels[name] = bounded(value, kLongestLabel);
  };
  label("incident", incident.id);
  label("kind", nameOf(incident.kind));
  label("scheduler", nameOf(incident.scheduler));
  label("domain", nameOf(domainOf(incident.cause)));
  label("cause", nameOf(incident.cause));
  label(wordForSpace(incident), incident.space);
  label("node", incident.node);
  JsonObject annotations{{"summary", bounded(incident.title)},
                         {"description", bounded(placeInWords(incident))},
                         {"state", bounded(stateInWords(incident))}};
  if (!incident.plan.steps.empty()) annotations["plan"] = bounded(stepsInWords(incident.plan));
  JsonObject alert{{"labels", std::move(labels)},
                   {"annotations", std::move(annotations)},
                   {"startsAt", formatRfc3339(std::min(incident.opened, now))},
                   {"endsAt", formatRfc3339(now + kFiresFor)}};
  if (!link.empty()) alert["generatorURL"] = link;
  return JsonArray{Json(std::move(alert))};
}

}  // namespace inquest
