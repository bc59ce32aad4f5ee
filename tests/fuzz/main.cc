// libFuzzer's entry points. INQUEST_FUZZ_TARGET names the target; without it the program lists them all.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include "fuzz/mutator.h"
#include "fuzz/targets.h"
#include "os/machine.h"

namespace inquest::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  /// Its share of a long run's time.
  int weight = 1;
  /// How many changed inputs the short run tries, after the seeds.
  int changes = 0;
};

// The first three differ in their seeds.
constexpr auto kTargets = std::to_array<Target>({
    {"log", fuzzEvidence, 6, 100},
    {"incident", fuzzEvidence, 6, 100},
    {"document", fuzzEvidence, 6, 100},
    {"tool_output", fuzzToolOutput, 4, 200},
    {"pickle", fuzzPickle, 1, 200},
    {"archive", fuzzArchive, 1, 100},
    {"bundle", fuzzBundle, 1, 50},
    {"attempts", fuzzAttempts, 1, 50},
    {"line", fuzzLine, 3, 1000},
    {"value", fuzzValue, 1, 1000},
    {"redaction", fuzzRedaction, 2, 500},
    {"anonymizer", fuzzAnonymizer, 1, 200},
    {"rules", fuzzRules, 2, 100},
    {"settings", fuzzSettings, 1, 100},
    {"kubeconfig", fuzzKubeconfig, 1, 100},
    {"slurm_conf", fuzzSlurmConf, 1, 200},
    {"submission", fuzzSubmission, 1, 200},
    {"declaration", fuzzDeclaration, 1, 100},
    {"workload", fuzzWorkload, 1, 100},
    {"slurm_answers", fuzzSlurmAnswers, 2, 20},
    {"gpu_list", fuzzGpuList, 1, 300},
    {"polyaxonfile", fuzzPolyaxonfile, 1, 100},
    {"cluster_answers", fuzzClusterAnswers, 2, 100},
    {"service_answers", fuzzServiceAnswers, 2, 100},
    {"polyaxon_answers", fuzzPolyaxonAnswers, 2, 50},
    {"requests", fuzzRequests, 3, 50},
    {"kernel_records", fuzzKernelRecords, 1, 100},
    {"container_log", fuzzContainerLog, 1, 100},
    {"system_tree", fuzzSystemTree, 1, 30},
    {"node_answer", fuzzNodeAnswer, 1, 200},
    {"chunk", fuzzChunk, 1, 200},
    {"recording", fuzzRecording, 2, 30},
    {"client", fuzzClient, 1, 50},
    {"state", fuzzState, 1, 50},
});

const Target* chosenTarget = nullptr;

}  // namespace
}  // namespace inquest::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace inquest::fuzz;
  const std::string_view name = inquest::environmentVariable("INQUEST_FUZZ_TARGET");
  for (const Target& target : kTargets) {
    if (target.name == name) chosenTarget = &target;
    if (name.empty()) std::cout << target.name << ' ' << target.weight << ' ' << target.changes << '\n';
  }
  if (chosenTarget != nullptr) return 0;
  if (!name.empty()) std::cerr << "There is no target " << name << '\n';
  std::cout.flush();
  std::_Exit(name.empty() ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  inquest::fuzz::chosenTarget->run({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t limit);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t limit, unsigned seed) {
  if (seed % 3 == 0 || size == 0) return LLVMFuzzerMutate(data, size, limit);
  return inquest::fuzz::withChangedToken({data, size}, seed).copy(data, limit);
}
// NOLINTEND(readability-identifier-naming)
