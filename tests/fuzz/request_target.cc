#include "base/text.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"
#include "server/replica.h"

namespace inquest::fuzz {
namespace {

constexpr std::string_view kOperatorsToken = "the-operators-token";
constexpr std::string_view kAgentsToken = "the-token-of-an-agent";

/// It follows no scheduler, and starts none of its duties.
std::unique_ptr<Replica> openReplica() {
  Settings settings;
  settings.root = folderWith({});
  settings.stateDir = settings.root + "/state";
  settings.slurmConf = "/dev/null";
  settings.serve.tokens = {{.token = std::string(kAgentsToken), .scope = Scope::kReport, .node = "gpu01"}};
  auto replica = std::make_unique<Replica>(LoadedSettings{std::move(settings)}, /*isDemo=*/true);
  // A demo looks for no scheduler, but takes no uploads either.
  replica->site().isDemo = false;
  replica->open(std::string(kOperatorsToken));
  return replica;
}

}  // namespace

/// Each file is a request's body, and is named "METHOD TARGET". A store takes long to open, so it lasts from input to
/// input, and a finding may need earlier ones.
void fuzzRequests(std::string_view files) {
  static const std::unique_ptr<Replica> replica = openReplica();
  for (const CollectedFile& file : filesIn(files)) {
    const auto words = split(file.source, ' ');
    const auto target = split(words.back(), '?');
    const bool isAgents = file.source.starts_with("PUT /api/v1/nodes/");
    const HttpReply reply = replica->answer(
        {.method = std::string(words.front()),
         .path = std::string(target.front()),
         .query = target.size() > 1 ? parseQuery(target[1]) : Query(),
         .headers = {{"authorization", "Bearer " + std::string(isAgents ? kAgentsToken : kOperatorsToken)}},
         .peer = "127.0.0.1",
         .readBody = [&] { return std::optional(file.text); }});
    require(reply.status != 403 || !contains(reply.body, "may not record"), "the operator may record");
    require(reply.status != 503 || !contains(reply.body, "store failed"), "no request makes the server throw");
    require(!reply.contentType.starts_with("application/json") || parseJson(reply.body).is_object(),
            "an answer is valid JSON");
  }
}

}  // namespace inquest::fuzz
