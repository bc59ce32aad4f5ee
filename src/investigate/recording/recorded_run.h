#pragma once

#include <functional>

#include "investigate/investigator.h"
#include "store/recording/recording.h"

namespace inquest {

/// The verdict on one attempt of a run that only its own recording describes; by default the last. Of a long output
/// it reads only the ends, unless the part has failed.
Investigation judgeRecording(const Investigator& investigator, const Recording& recording,
                             std::optional<int> attempt = {});

/// What `make` gives. Once the run has ended it is kept beside it as NAME.json, since its output may be large.
Json keptBeside(const Recording& recording, const std::string& name, const std::function<Json()>& make);

/// From this machine's state folder, by its id, its name, or "last". It has no parts if there is none.
Recording findLocalRecording(const Settings& settings, const std::string& name);

/// What wrappers or clients recorded here inside a Slurm job, between two times.
Recording localRecordingOfJob(const Settings& settings, const std::string& cluster, const std::string& job,
                              Instant from, Instant to);
std::string recordingIdOfJob(std::string_view cluster, std::string_view job);

}  // namespace inquest
