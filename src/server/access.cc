#include "server/access.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "bundle/format.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"
#include "server/dashboard/page_reply.h"

namespace inquest {
namespace {

/// Comparing hashes gives away nothing of the token through its timing.
bool isToken(std::string_view offered, std::string_view known) {
  return !known.empty() && sha256Of(offered) == sha256Of(known);
}

std::string secretOf(const AccessToken& token) {
  return token.file.empty() ? token.token : std::string(trim(readRegularFile(token.file).value_or("")));
}

std::string keyOfReview(const JsonObject& spec) { return sha256Of(packJson(spec)); }

std::string headerOf(const HttpCall& call, const std::string& name) {
  const auto found = call.headers.find(lowerCased(name));
  return found == call.headers.end() ? "" : found->second;
}

bool isAdmin(const ServeSettings& settings, const std::vector<std::string>& groups) {
  return std::ranges::find_first_of(groups, settings.adminGroups) != groups.end();
}

std::string journalNameOf(const AccessToken& token) {
  if (!token.name.empty()) return token.name;
  return fmt::format("{} token{}{}{}{}", nameOf(token.scope), token.user.empty() ? "" : " of ", token.user,
                     token.namespaces.empty() ? "" : " for ", fmt::join(token.namespaces, ", "));
}

}  // namespace

const AccessToken* Access::configuredToken(const std::string& token) {
  const std::string hash = sha256Of(token);
  std::unique_lock lock(mutex_);
  const auto remembered = tokens_.find(hash);
  const AccessToken* known = remembered == tokens_.end() ? nullptr : remembered->second;
  lock.unlock();
  // A file's token may have been changed.
  if (known != nullptr && isToken(token, secretOf(*known))) return known;
  for (const AccessToken& other : site_.settings.serve.tokens) {
    if (other.file.empty() || !isToken(token, secretOf(other))) continue;
    lock.lock();
    return tokens_[hash] = &other;
  }
  return nullptr;
}

Access::Access(const Site& site, std::string openingToken) : site_(site), openingToken_(std::move(openingToken)) {
  for (const AccessToken& token : site.settings.serve.tokens) tokens_.emplace(sha256Of(secretOf(token)), &token);
}

std::optional<Caller> Access::byConfiguredToken(const std::string& token) {
  if (isToken(token, openingToken_))
    return Caller{.seesAll = true,
                  .identity = std::string(kOperator),
                  .mayRecord = true,
                  .name = "opening token",
                  .mayAct = true};
  if (const AccessToken* found = configuredToken(token)) {
    const AccessToken& known = *found;
    if (known.scope == Scope::kReport) return Caller{.node = known.node, .identity = kAgentsIdentity + known.node};
    return Caller{.seesAll = known.namespaces.empty() && known.user.empty(),
                  .namespaces = known.namespaces,
                  .slurmUser = known.user,
                  .identity = known.user.empty() && known.namespaces.empty()
                                  ? std::string(kOperator)
                                  : fmt::format("token {} {}", known.user, fmt::join(known.namespaces, ",")),
                  .mayRecord = known.scope == Scope::kRecord,
                  .name = journalNameOf(known),
                  .mayAct = known.scope == Scope::kAct};
  }
  return std::nullopt;
}

std::optional<Caller> Access::byProxy(const HttpCall& call) const {
  const ServeSettings& settings = site_.settings.serve;
  const std::string user = headerOf(call, settings.proxyUserHeader);
  // A comma means that a client's own header came through beside the proxy's.
  if (user.empty() || contains(user, ",") || std::ranges::count(settings.proxyAddresses, call.peer) == 0)
    return std::nullopt;
  std::vector<std::string> groups = {"system:authenticated"};
  const std::string listed = headerOf(call, settings.proxyGroupsHeader);
  for (const std::string_view group : split(listed, ',')) {
    // A group of that name in the site's directory must not become Kubernetes' own.
    if (!trim(group).empty() && !trim(group).starts_with("system:")) groups.emplace_back(trim(group));
  }
  Caller caller{.seesAll = isAdmin(settings, groups),
                .slurmUser = user,
                .identity = "user " + user,
                .mayRecord = true,
                .name = printable(user),
                .mayAct = true,
                .isAmbient = true};
  if (!user.starts_with("system:")) caller.subject = {{"user", user}, {"groups", jsonArray(groups, std::identity())}};
  return caller;
}

Result<Json> Access::review(const ApiResource& resource, const JsonObject& spec) {
  constexpr size_t kMostAnswers = 20'000;
  const std::string key = keyOfReview(spec);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = answers_.find(key);
        known != answers_.end() && currentTime() - known->second.first < std::chrono::minutes(1))
      return known->second.second;
  }
  const auto answer = site_.cluster->api.create(
      {resource}, JsonObject{{"apiVersion", resource.apiVersion()}, {"kind", resource.kind}, {"spec", spec}});
  if (!answer) return failure("the server could not ask Kubernetes who may do this: " + answer.error().message);
  const std::scoped_lock lock(mutex_);
  if (answers_.size() == kMostAnswers) answers_.clear();
  return (answers_[key] = {currentTime(), valueAt(*answer, "status")}).second;
}

Result<Json> Access::reviewToken(const std::string& token, const std::string& peer) {
  constexpr int kMostRefusalsOfMinute = 300;
  const JsonObject spec{{"token", printable(token)}};
  std::unique_lock lock(mutex_);
  if (currentTime() - refusalsSince_ >= std::chrono::minutes(1)) refusals_.clear();
  const bool isNew = !answers_.contains(keyOfReview(spec));
  // A stranger could otherwise load Kubernetes in the server's name, and crowd out its watches.
  if (const auto count = refusals_.find(peer);
      isNew && count != refusals_.end() && count->second >= kMostRefusalsOfMinute)
    throw StoreBusy("too many wrong tokens");
  lock.unlock();
  auto status = review({"authentication.k8s.io", "v1", "tokenreviews", "TokenReview", false}, spec);
  if (isNew && status && textAt(*status, "authenticated") != "true") {
    lock.lock();
    if (refusals_.empty()) refusalsSince_ = currentTime();
    ++refusals_[peer];
  }
  return status;
}

Result<std::optional<Caller>> Access::byKubernetesToken(const std::string& token, const std::string& peer) {
  const auto status = reviewToken(token, peer);
  if (!status) return tl::unexpected(status.error());
  if (textAt(*status, "authenticated") != "true") return std::nullopt;
  const Json& user = valueAt(*status, "user");
  const auto extra = [&](std::string_view name) {
    const JsonObject* extras = valueAt(user, "extra").if_object();
    const Json* values = extras == nullptr ? nullptr : extras->if_contains(name);
    return values == nullptr || textsAt(*values, "").empty() ? std::string() : textsAt(*values, "").front();
  };
  if (textAt(user, "username") == site_.settings.serve.agentAccount) {
    Caller agent{extra("authentication.kubernetes.io/node-name"), extra("authentication.kubernetes.io/node-uid")};
    agent.identity = kAgentsIdentity + agent.node;
    return agent.node.empty() ? std::nullopt : std::optional(agent);
  }
  const std::string name = textAt(user, "username");
  const bool isAccount = name.starts_with("system:serviceaccount:");
  return Caller{.seesAll = isAdmin(site_.settings.serve, textsAt(user, "groups")),
                .subject = {{"user", valueAt(user, "username")},
                            {"uid", valueAt(user, "uid")},
                            {"groups", valueAt(user, "groups")},
                            {"extra", valueAt(user, "extra")}},
                .identity = "kubernetes " + name,
                .mayRecord = isAccount,
                .ownSpace = isAccount ? std::string(split(name, ':')[2]) : "",
                .name = name,
                .mayAct = true};
}

Result<std::optional<Caller>> Access::identify(const HttpCall& call) {
  if (site_.isDemo) return Caller{.seesAll = true};
  if (auto caller = byProxy(call)) return caller;
  const std::string token = tokenOf(call);
  if (token.empty()) return std::nullopt;
  Result<std::optional<Caller>> caller = byConfiguredToken(token);
  // A cluster's token does not belong in a URL.
  if (!*caller && site_.cluster && token != fieldOf(call.query, "token")) caller = byKubernetesToken(token, call.peer);
  return caller.map([&](std::optional<Caller> known) {
    if (known) known->isAmbient = statedTokenOf(call).empty();
    return known;
  });
}

Result<bool> Access::mayRead(const Caller& caller, const RunRecord& run) {
  return hasRightTo(caller, run, {{"verb", "get"}, {"resource", "pods"}, {"subresource", "log"}});
}

Result<bool> Access::mayActOn(const Caller& caller, const RunRecord& run) {
  if (!caller.mayAct) return false;
  return hasRightTo(caller, run, {{"verb", "create"}, {"resource", "pods"}});
}

Result<bool> Access::hasRightTo(const Caller& caller, const RunRecord& run, JsonObject rights) {
  if (caller.seesAll) return true;
  if (run.scheduler != Scheduler::kKubernetes) return !caller.slurmUser.empty() && caller.slurmUser == run.user;
  if (caller.subject.empty() || !site_.cluster) return std::ranges::count(caller.namespaces, run.space) > 0;
  JsonObject spec = caller.subject;
  rights["namespace"] = run.space;
  spec["resourceAttributes"] = std::move(rights);
  return review({"authorization.k8s.io", "v1", "subjectaccessreviews", "SubjectAccessReview", false}, spec)
      .map([](const Json& status) { return textAt(status, "allowed") == "true"; });
}

}  // namespace inquest
