#include "cli/flags/command_line.h"
#include "server/server.h"
#include "server/slurm_recorder.h"
#include "slurm/node_config.h"

namespace inquest {

void addServerCommand(CommandLine& line) {
  struct Options {
    std::string printedJob;
    uid_t jobOwner = 0;
    bool isDemo = false;
  };
  const auto options = std::make_shared<Options>();
  const auto run = [options](const SettingFlags& flags) {
    return loadSettings(flags, featuresOfNode)
        .and_then([&](const LoadedSettings& loaded) {
          if (options->isDemo) return runDemoServer(loaded);
          return options->printedJob.empty()
                     ? runServer(loaded)
                     : printBundleAsOwner(loaded.settings, options->printedJob, options->jobOwner);
        })
        .map([] { return Output(); });
  };
  CLI::App& command =
      line.addBare("serve", "Show runs in a browser, and record their evidence before the cluster erases it", run);
  command.footer("With nothing configured it listens on loopback, and prints a URL with a token for --server.");
  line.addSettingFlag(command, "--listen", "serve.listen", "ADDRESS",
                      "Where to answer; 127.0.0.1:9876 by default [INQUEST_SERVE_LISTEN]");
  const auto setNamespaces = [&line](const std::vector<std::string>& names) {
    line.settingFlags().byKey["serve.namespaces"] = CLI::detail::join(names, ",");
  };
  command
      .add_option_function<std::vector<std::string>>("-n,--namespace", setNamespaces,
                                                     "Watch only these; all by default [INQUEST_SERVE_NAMESPACES]")
      ->type_name("NAME")
      ->allow_extra_args(false);
  line.addSettingFlag(command, "--tls-certificate", "serve.tls_certificate", "FILE",
                      "In PEM, with its chain [INQUEST_SERVE_TLS_CERTIFICATE]");
  line.addSettingFlag(command, "--tls-key", "serve.tls_key", "FILE", "Its key, in PEM [INQUEST_SERVE_TLS_KEY]");
  line.addMonitoringFlags(command);
  line.addClusterFlags(command, /*takesNamespace=*/false);
  command.add_flag("--demo", options->isDemo, "Show sample runs, with no token");
  command.add_option("--print-job", options->printedJob)
      ->group("")
      ->needs(command.add_option("--job-owner", options->jobOwner)->group(""));
}

}  // namespace inquest
