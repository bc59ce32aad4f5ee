#pragma once

#include <string>

#include "readers/document.h"

// One reader for each kind of object.

namespace inquest {

void readPod(const JsonDocument& pod, Notes& notes);
void readEvent(const JsonDocument& event, Notes& notes);
/// A Job, JobSet, PyTorchJob or any other object that reports on itself in conditions.
void readOwner(const JsonDocument& owner, Notes& notes);
void readVolumeClaim(const JsonDocument& claim, Notes& notes);
void readNode(const JsonDocument& node, Notes& notes);
void readResourceClaim(const JsonDocument& document, Notes& notes);
void readResourceSlice(const JsonDocument& slice, Notes& notes);
void readDeviceTaintRule(const JsonDocument& rule, Notes& notes);

void readClusterQueue(const JsonDocument& queue, Notes& notes);
void readNodePool(const JsonDocument& pool, Notes& notes);
/// Notes what Karpenter or the cluster autoscaler says that it will do for a pod, if the event is one of those.
void readAutoscalerEvent(const std::string& reason, const Statement& said, Notes& notes);

/// "Reason: message" of a condition, a container's state or a status, at the time under `timeKey`.
Statement statementOf(const JsonDocument& document, const Json& part, std::string_view timeKey);

/// Whether the container holds no accelerator, and runs beside one that does and is running or has ended. Its failure
/// is then not the run's.
bool isSidecar(const Json& pod, const std::string& container);

std::string_view ruleForExitCode(int64_t code);

/// "nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "amd.com/gpu", "google.com/tpu".
bool isAcceleratorResource(std::string_view name);
/// Notes a fault if a node offers fewer accelerators than it has, or none.
void judgeAllocatable(std::string_view resource, int64_t capacity, int64_t allocatable, Statement where, Notes& notes);

}  // namespace inquest
