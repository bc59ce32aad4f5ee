#pragma once

#include <string_view>

// Each feeds one input to some parsers, and what they make of it to the code that uses that. An input of several
// files has a line "==> NAME <==" before each.
namespace inquest::fuzz {

// Evidence, through to the rendered report.
void fuzzEvidence(std::string_view files);
void fuzzToolOutput(std::string_view text);
void fuzzPickle(std::string_view bytes);
void fuzzArchive(std::string_view bytes);
void fuzzBundle(std::string_view files);
void fuzzAttempts(std::string_view lines);

// Small texts.
void fuzzLine(std::string_view text);
void fuzzValue(std::string_view text);
void fuzzRedaction(std::string_view text);
void fuzzAnonymizer(std::string_view text);

// What a site or a job's owner writes.
void fuzzRules(std::string_view yaml);
void fuzzSettings(std::string_view yaml);
void fuzzKubeconfig(std::string_view yaml);
void fuzzSlurmConf(std::string_view files);
void fuzzSubmission(std::string_view files);
void fuzzDeclaration(std::string_view files);
void fuzzWorkload(std::string_view yaml);

// What a scheduler says.
void fuzzSlurmAnswers(std::string_view files);
void fuzzGpuList(std::string_view list);
void fuzzPolyaxonfile(std::string_view json);

// What comes over HTTP.
void fuzzClusterAnswers(std::string_view files);
void fuzzServiceAnswers(std::string_view files);
void fuzzPolyaxonAnswers(std::string_view files);
void fuzzRequests(std::string_view files);

// What a node gives.
void fuzzKernelRecords(std::string_view records);
void fuzzContainerLog(std::string_view lines);
void fuzzSystemTree(std::string_view files);
void fuzzNodeAnswer(std::string_view bytes);

// What inquest stored.
void fuzzChunk(std::string_view unpacked);
void fuzzRecording(std::string_view files);
void fuzzClient(std::string_view messages);
void fuzzState(std::string_view lines);

}  // namespace inquest::fuzz
