#pragma once

#include "os/http/http_server.h"
#include "server/site.h"

namespace inquest {

/// The identity of the server's own tokens that are bound to no user and no namespace.
constexpr std::string_view kOperator = "operator";
/// An agent's is this and its node.
constexpr const char* kAgentsIdentity = "node ";

struct Caller {
  /// Set for an agent, which may do nothing else.
  std::string node;
  /// Where its token is bound to a machine.
  std::string nodeUid;

  bool seesAll = false;
  std::vector<std::string> namespaces;
  std::string slurmUser;
  /// The fields of a SubjectAccessReview that say who asks; empty if Kubernetes is not to be asked.
  JsonObject subject;
  /// The same for each of its calls, and no secret.
  std::string identity;
  bool mayRecord = false;
  /// A service account's, in which it may record.
  std::string ownSpace;

  /// For the journal.
  std::string name;
  /// On what is its own. Where it has a subject, Kubernetes is asked instead about namespaces.
  bool mayAct = false;
  /// A cookie or a proxy vouches for it, as they would for a request that another site's page makes.
  bool isAmbient = false;

  /// It may decide on the fleet's capacity, and pause.
  bool isOperator() const { return seesAll && mayAct; }
};

/// Who calls, and what they may see and do. Kubernetes' answers are remembered for a minute.
class Access {
 public:
  /// `openingToken` may do everything but report as a node; it may be empty.
  Access(const Site& site, std::string openingToken);

  /// Nothing for a stranger. It fails if Kubernetes cannot be asked.
  Result<std::optional<Caller>> identify(const HttpCall& call);
  Result<bool> mayRead(const Caller& caller, const RunRecord& run);
  /// Whether it may approve or reject the run's resubmission.
  Result<bool> mayActOn(const Caller& caller, const RunRecord& run);

 private:
  const AccessToken* configuredToken(const std::string& token);
  std::optional<Caller> byConfiguredToken(const std::string& token);
  std::optional<Caller> byProxy(const HttpCall& call) const;
  Result<std::optional<Caller>> byKubernetesToken(const std::string& token, const std::string& peer);
  /// Throws StoreBusy for a new token from an address that has just sent many wrong ones.
  Result<Json> reviewToken(const std::string& token, const std::string& peer);
  /// `rights` are those that Kubernetes must grant in the run's namespace.
  Result<bool> hasRightTo(const Caller& caller, const RunRecord& run, JsonObject rights);
  /// The review's status.
  Result<Json> review(const ApiResource& resource, const JsonObject& spec);

  const Site& site_;
  std::string openingToken_;
  std::mutex mutex_;
  /// By their hashes, since each of a thousand nodes may have one.
  std::map<std::string, const AccessToken*> tokens_;
  /// By a hash of the question, so that no token is kept.
  std::map<std::string, std::pair<Instant, Json>> answers_;
  /// By address, the wrong tokens of the minute that began then.
  std::map<std::string, int> refusals_;
  Instant refusalsSince_;
};

}  // namespace inquest
