#include "kubernetes/credentials.h"

#include <fmt/format.h>

#include "base/text.h"
#include "os/child.h"
#include "os/machine.h"
#include "os/small_files.h"
#include "readers/document.h"

namespace inquest {

Result<Credential> Credentials::runPlugin() {
  const ExecPlugin& plugin = access_.plugin;
  const std::string name(baseName(plugin.command.front()));
  JsonObject spec{{"interactive", false}};
  if (!plugin.cluster.is_null()) spec["cluster"] = plugin.cluster;
  ChildOptions options{.timeout = std::chrono::minutes(1), .environment = plugin.environment};
  options.environment.push_back(
      "KUBERNETES_EXEC_INFO=" +
      packJson(JsonObject{{"apiVersion", plugin.apiVersion}, {"kind", "ExecCredential"}, {"spec", spec}}));
  const Finished done = startProgram(plugin.command, {}, options).finish();
  if (!done.ok()) {
    const bool isAbsent = done.how == Finished::How::kNotStarted;
    return failure(fmt::format("the credential plugin {}: {}. {}", name, done.problem(),
                               isAbsent ? trim(plugin.installHint) : "If it needs a login, run it once by hand"));
  }
  const Json answer = parseJson(done.out);
  const std::string token = textAt(answer, "status.token");
  Credential credential{token.empty() ? "" : "Bearer " + token, access_.tls};
  if (std::string certificate = textAt(answer, "status.clientCertificateData"); !certificate.empty()) {
    credential.tls.certificate = std::move(certificate);
    credential.tls.key = textAt(answer, "status.clientKeyData");
  } else if (token.empty()) {
    return failure(
        fmt::format("the credential plugin {} printed no ExecCredential with a token or a certificate", name));
  }
  expiry_ = instantAt(answer, "status.expirationTimestamp").value_or(Instant::max());
  return credential;
}

Result<Credential> Credentials::current() {
  const std::scoped_lock lock(mutex_);
  if (currentTime() < expiry_) return cached_;
  if (!access_.tokenFile.empty()) {
    cached_ = readRegularFile(access_.tokenFile).map([&](const std::string& token) {
      return Credential{"Bearer " + std::string(trim(token)), access_.tls};
    });
    expiry_ = currentTime() + std::chrono::minutes(1);
  } else if (!access_.plugin.command.empty()) {
    cached_ = runPlugin();
  } else {
    cached_ = Credential{access_.authorization, access_.tls};
  }
  // Else a plugin that hangs would be waited for again by every call.
  if (!cached_) expiry_ = currentTime() + std::chrono::seconds(5);
  return cached_;
}

bool Credentials::discard() {
  const std::scoped_lock lock(mutex_);
  expiry_ = {};
  return !access_.tokenFile.empty() || !access_.plugin.command.empty();
}

}  // namespace inquest
