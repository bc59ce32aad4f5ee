#include "kubernetes/volumes.h"

#include <map>

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/text.h"
#include "kubernetes/object_facts.h"
#include "kubernetes/pod_logs.h"

namespace inquest {
namespace {

struct MountedClaim {
  const Json* pod = nullptr;
  std::string claim;
  std::string container;
  std::string path;
};

/// Each claim once, where it can be written. A full dataset that is only read is no danger.
std::vector<MountedClaim> mountedClaimsOf(std::span<const PodRecord> pods) {
  constexpr size_t kMostClaims = 16;
  std::vector<MountedClaim> mounts;
  for (const PodRecord& record : pods) {
    if (record.isGone || phaseOf(record.pod) != "Running" || !conditionHolds(record.pod, "Ready")) continue;
    std::map<std::string, std::string> claims;
    for (const Json& volume : itemsAt(record.pod, "spec.volumes")) {
      const std::string name = textAt(volume, "name");
      if (valueAt(volume, "ephemeral").is_object()) claims[name] = fmt::format("{}-{}", objectName(record.pod), name);
      if (valueAt(volume, "persistentVolumeClaim").is_object() &&
          textAt(volume, "persistentVolumeClaim.readOnly") != "true")
        claims[name] = textAt(volume, "persistentVolumeClaim.claimName");
    }
    for (const Json& container : itemsAt(record.pod, "spec.containers")) {
      for (const Json& mount : itemsAt(container, "volumeMounts")) {
        const std::string& claim = claims[textAt(mount, "name")];
        if (!claim.empty() && textAt(mount, "readOnly") != "true" && mounts.size() < kMostClaims &&
            std::ranges::find(mounts, claim, &MountedClaim::claim) == mounts.end())
          mounts.push_back({&record.pod, claim, textAt(container, "name"), textAt(mount, "mountPath")});
      }
    }
  }
  return mounts;
}

ApiResult<JsonObject> askKubelet(const ApiClient& api, const MountedClaim& mount) {
  return api.get({nodesResource(), {}, nodeOfPod(*mount.pod), "proxy/stats/summary"})
      .and_then([&](const Json& summary) -> ApiResult<JsonObject> {
        for (const Json& pod : itemsAt(summary, "pods")) {
          for (const Json& volume : itemsAt(pod, "volume")) {
            if (textAt(pod, "podRef.uid") == objectUid(*mount.pod) && textAt(volume, "pvcRef.name") == mount.claim)
              return JsonObject{{"source", "kubelet"},
                                {"time", valueAt(volume, "time")},
                                {"used_bytes", valueAt(volume, "usedBytes")},
                                {"available_bytes", valueAt(volume, "availableBytes")}};
          }
        }
        return tl::unexpected(ApiError{0, "it has no statistics for this volume"});
      });
}

ApiResult<JsonObject> askDf(const ApiClient& api, const MountedClaim& mount, Instant now) {
  return runInPod(api, *mount.pod, mount.container, {"df", "-P", "-k", "--", mount.path})
      .and_then([&](const std::string& output) -> ApiResult<JsonObject> {
        std::vector<std::string_view> words = split(split(trim(output), '\n').back(), ' ');
        std::erase(words, "");
        const auto percent = std::ranges::find_if(words, [](std::string_view word) { return word.ends_with('%'); });
        if (percent == words.end() || percent - words.begin() < 2)
          return tl::unexpected(ApiError{0, "it printed no sizes"});
        const auto bytesAt = [&](ptrdiff_t back) {
          return std::clamp<int64_t>(parseInteger(*(percent - back)).value_or(0), 0, INT64_MAX >> 12U) * 1024;
        };
        return JsonObject{{"source", "df"},
                          {"time", formatRfc3339(now)},
                          {"used_bytes", bytesAt(2)},
                          {"available_bytes", bytesAt(1)}};
      });
}

void describeClaim(const ApiClient& api, const MountedClaim& mount, JsonObject& volume) {
  const Json claim = api.get({volumeClaimsResource(), objectSpace(*mount.pod), mount.claim}).value_or(Json());
  volume["claim"] = mount.claim;
  volume["pod"] = objectName(*mount.pod);
  volume["path"] = mount.path;
  volume["created"] = valueAt(claim, "metadata.creationTimestamp");
  if (const auto grows = canClaimGrow(api, claim)) volume["can_grow"] = *grows;
}

}  // namespace

std::optional<bool> canClaimGrow(const ApiClient& api, const Json& claim) {
  const std::string name = textAt(claim, "spec.storageClassName");
  if (name.empty()) return claim.is_object() ? std::optional(false) : std::nullopt;
  const auto found = api.get({{"storage.k8s.io", "v1", "storageclasses", "StorageClass", false}, {}, name});
  return found ? std::optional(textAt(*found, "allowVolumeExpansion") == "true") : std::nullopt;
}

JsonArray measureVolumes(const ApiClient& api, std::span<const PodRecord> pods, Instant now, std::vector<Gap>& gaps) {
  const std::vector<MountedClaim> mounts = mountedClaimsOf(pods);
  std::vector<ApiResult<JsonObject>> measured(mounts.size());
  forEachInParallel(mounts.size(), 8, [&](size_t index) {
    ApiResult<JsonObject>& volume = measured[index] = askKubelet(api, mounts[index]);
    if (!volume) {
      volume = askDf(api, mounts[index], now).map_error([first = volume.error()](const ApiError& error) {
        return ApiError{0, fmt::format("the kubelet: {}; df in the pod: {}", first.message, error.message)};
      });
    }
    if (volume) describeClaim(api, mounts[index], *volume);
  });
  JsonArray volumes;
  for (size_t index = 0; index < mounts.size(); ++index) {
    if (measured[index]) {
      volumes.emplace_back(std::move(*measured[index]));
    } else {
      gaps.push_back({"How full the volume " + mounts[index].claim + " is", measured[index].error().message, {}});
    }
  }
  return volumes;
}

}  // namespace inquest
