#pragma once

#include <optional>
#include <vector>

#include "diagnosis/usage/signals.h"

// Each signal is searched by itself, so that one run's several troubles get their own stretches.
namespace inquest::slow {

std::vector<Lead> findDataStalls(const Signals& signals);
/// If waiting for data rose by `leastRise` a step from `calm` to `stretch`.
std::optional<Lead> dataStallIn(const Signals& signals, Stretch stretch, Stretch calm, double leastRise);

std::vector<Lead> findSlowCheckpoints(const Signals& signals);
/// If checkpoints' share of the time rose by `leastShare`.
std::optional<Lead> checkpointsIn(const Signals& signals, Stretch stretch, Stretch calm, double leastShare);

/// Slow ranks, slow stages, and work that is uneven.
std::vector<Lead> findStragglers(const Signals& signals);

/// A throttle or narrowed link that coincided with a slow stretch, in which work took `ratio` times as long. It looks
/// at the devices of `slow.ranks`, or at all if there are none.
std::optional<Lead> gpuTroubleIn(const Signals& signals, const Lead& slow, double ratio);
/// Devices that ran throttled, well below their peers' clock, for minutes.
std::vector<Lead> findThrottledGpus(const Signals& signals);
/// The devices that a rank computes on.
std::vector<const GpuSignals*> gpusOfRank(const Signals& signals, int rank);

/// Rises of step time outside the stretches of `known`, each with whatever coincided.
std::vector<Lead> findOtherRises(const Signals& signals, const std::vector<Lead>& known);
/// Step time outside the stretches of those leads that had an onset.
Track calmPace(const Signals& signals, const std::vector<Lead>& leads);

}  // namespace inquest::slow
