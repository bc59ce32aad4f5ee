#pragma once

#include <optional>
#include <string>
#include <vector>

#include "readers/document.h"

// What a collector must know of an object to decide what to fetch next.

namespace inquest {

inline std::string objectName(const Json& object) { return textAt(object, "metadata.name"); }
inline std::string objectSpace(const Json& object) { return textAt(object, "metadata.namespace"); }
inline std::string objectUid(const Json& object) { return textAt(object, "metadata.uid"); }
inline std::string objectLabel(const Json& object, std::string_view key) {
  return entryAt(object, "metadata.labels", key);
}
inline Instant creationOf(const Json& object) {
  return instantAt(object, "metadata.creationTimestamp").value_or(Instant());
}
/// Revisions are numbers in practice, though the API promises it only from 1.35. 0 if this one is not.
inline int64_t revisionOf(const Json& object) { return integerAt(object, "metadata.resourceVersion").value_or(0); }

/// As an owner reference or an event's subject.
JsonObject referenceTo(const Json& object);
/// An object that is gone, with only what a reference says of it.
Json stubOf(const Json& reference, const std::string& space);
/// The reference to its controller, else to its first owner; or null.
const Json& ownerOf(const Json& object);
/// The condition, or null.
const Json& conditionOf(const Json& object, std::string_view type);
inline bool conditionHolds(const Json& object, std::string_view type) {
  return textAt(conditionOf(object, type), "status") == "True";
}
bool ownerSucceeded(const Json& owner);
bool ownerHasEnded(const Json& owner);
Instant timeOfEvent(const Json& event);

inline std::string nodeOfPod(const Json& pod) { return textAt(pod, "spec.nodeName"); }
inline std::string phaseOf(const Json& pod) { return textAt(pod, "status.phase"); }
bool podHasEnded(const Json& pod);
/// When its last container ended, or it was told to.
std::optional<Instant> endOfPod(const Json& pod);
/// When its deletion was asked for.
std::optional<Instant> deletionOf(const Json& pod);
/// For a pod that was found to be gone, unless it says when.
void markDeleted(Json& pod, Instant time);
int64_t restartsOf(const Json& pod);
bool reportsDeviceHealth(const Json& pod);
/// Whether any of its devices is "Healthy", "Unhealthy" or "Unknown".
bool showsHealth(const Json& pod, std::string_view health);
std::vector<std::string> claimsOf(const Json& pod);

struct AcceleratorRequest {
  std::string resource;
  int64_t count = 0;
};
/// As extended resources, over its containers.
AcceleratorRequest acceleratorsOf(const Json& pod);
bool containerUsesAccelerator(const Json& container);
bool podUsesAccelerator(const Json& pod);
/// The same for a pod that is submitted again.
std::string programOf(const Json& pod);

}  // namespace inquest
