#pragma once

#include <array>
#include <cstdint>

// The little of NVML's binary interface that inquest uses, so that building needs no NVIDIA header.
// tests/support/fake_nvml compares it with the real one.

namespace inquest::nvml {

using Handle = void*;
using EventSet = void*;

constexpr int kSuccess = 0;
constexpr int kNotSupported = 3;
constexpr int kNoPermission = 4;
constexpr int kTooSmall = 7;
constexpr int kDriverNotLoaded = 9;
constexpr int kTimeout = 10;
constexpr int kNoSuchFunction = 13;
constexpr int kGpuLost = 15;
constexpr int kResetRequired = 16;
constexpr int kBlocked = 17;
constexpr int kVersionMismatch = 18;

constexpr unsigned kRecoveryActionField = 230;
constexpr unsigned kMostLinks = 18;
constexpr int kSmClock = 1;
constexpr uint64_t kXidEvent = 0x8;
constexpr uint64_t kNotAvailable = UINT64_MAX;

// Reasons for a lowered clock.
constexpr uint64_t kPowerCap = 0x4;
/// By the hardware, for heat by the software or the hardware, and by the power brake.
constexpr uint64_t kSlowdowns = 0x8 | 0x20 | 0x40 | 0x80;

struct PciInfo {
  std::array<char, 16> legacyId;
  std::array<unsigned, 5> numbers;
  std::array<char, 32> id;
};

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct Memory {
  uint64_t total;
  uint64_t free;
  uint64_t used;
};

struct Process {
  unsigned pid;
  uint64_t memory;
  std::array<unsigned, 2> instances;
};

struct Event {
  Handle device;
  uint64_t type;
  uint64_t data;
  std::array<unsigned, 2> instances;
};

struct FieldValue {
  unsigned id;
  unsigned scope;
  std::array<int64_t, 2> times;
  int type;
  int status;
  unsigned value;
  unsigned upperHalf;
};

struct SramStatus {
  unsigned version = sizeof(SramStatus) | 1U << 24U;
  std::array<uint64_t, 11> counters{};
  unsigned thresholdExceeded = 0;
};

/// All that drivers before 550 give.
struct FabricRegistration {
  std::array<uint8_t, 16> cluster{};
  int status = 0;
  unsigned clique = 0;
  uint8_t state = 0;
};

struct FabricInfo {
  unsigned version = sizeof(FabricInfo) | 2U << 24U;
  FabricRegistration registration;
  unsigned healthMask = 0;
};

}  // namespace inquest::nvml
