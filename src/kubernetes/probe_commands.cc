#include <thread>

#include <fmt/format.h>

#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/probe.h"
#include "os/child.h"
#include "os/settings_file.h"

namespace inquest {

Result<ProbeOutcome> probeBySsh(const Json& node, const Settings& settings) {
  std::string host = objectName(node);
  for (const Json& address : itemsAt(node, "status.addresses")) {
    if (textAt(address, "type") == "InternalIP" && isNodeName(textAt(address, "address")))
      host = textAt(address, "address");
  }
  Command command = settings.probe.ssh;
  bool namesHost = false;
  for (std::string& word : command) {
    for (const auto& [mark, value] : {std::pair("{node}", objectName(node)), std::pair("{address}", host)}) {
      if (const size_t at = word.find(mark); at != std::string::npos) {
        word.replace(at, std::string_view(mark).size(), value);
        namesHost = true;
      }
    }
  }
  if (!namesHost) command.insert(command.end(), {"-o", "BatchMode=yes", "-o", "ConnectTimeout=10", host});
  command.emplace_back("sh -s");
  const Finished done =
      startProgram(command, settings.path, {.timeout = settings.probe.timeout, .input = std::string(probeScript())})
          .finish();
  if (!done.ok() && done.out.empty()) return failure(fmt::format("ssh to {}: {}", host, done.problem()));
  return ProbeOutcome{done.out};
}

Result<ProbeOutcome> probeBySsm(const Json& node, const Settings& settings) {
  // "aws:///us-east-1a/i-0123456789abcdef0"; a local zone's name goes on after its region's.
  const std::string provider = textAt(node, "spec.providerID");
  const auto parts = split(provider, '/');
  const std::string instance(parts.back());
  if (!provider.starts_with("aws://") || !instance.starts_with("i-") || !isNodeName(instance))
    return failure(fmt::format("its providerID, '{}', names no EC2 instance", provider));
  const std::string_view zone = parts[parts.size() - 2];
  const std::string region(zone.substr(0, zone.find_first_not_of("0123456789", zone.find_first_of("0123456789"))));
  const auto ssm = [&](Command command) -> Result<Json> {
    command.insert(command.begin(), {"aws", "ssm"});
    command.insert(command.end(), {"--output", "json"});
    if (isNodeName(region)) command.insert(command.end(), {"--region", region});
    const Finished done = startProgram(command, settings.path, {.timeout = std::chrono::seconds(30)}).finish();
    if (!done.ok()) return failure(fmt::format("aws ssm {}: {}", command[2], done.problem()));
    return parseJson(done.out);
  };
  const JsonObject parameters{{"commands", JsonArray{probeScript()}}, {"executionTimeout", JsonArray{"120"}}};
  const auto sent = ssm({"send-command", "--instance-ids", instance, "--document-name", "AWS-RunShellScript",
                         "--comment", "inquest probe", "--parameters", packJson(parameters)});
  if (!sent) return tl::unexpected(sent.error());
  const auto deadline = std::chrono::steady_clock::now() + settings.probe.timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const auto answer =
        ssm({"get-command-invocation", "--command-id", textAt(*sent, "Command.CommandId"), "--instance-id", instance});
    // The invocation appears a little after the command.
    if (!answer && contains(answer.error().message, "InvocationDoesNotExist")) continue;
    if (!answer) return tl::unexpected(answer.error());
    const std::string status = textAt(*answer, "Status");
    if (isOneOf(status, {"Pending", "InProgress", "Delayed"})) continue;
    if (std::string output = textAt(*answer, "StandardOutputContent"); !output.empty())
      return ProbeOutcome{std::move(output)};
    return failure(fmt::format("SSM ended as {}: {}", status, shortened(textAt(*answer, "StandardErrorContent"), 200)));
  }
  return failure(fmt::format("SSM gave no answer from {} in {}", instance, formatSpan(settings.probe.timeout)));
}

}  // namespace inquest
