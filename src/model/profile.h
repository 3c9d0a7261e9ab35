#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/timestamp.h"
#include "model/origin.h"
#include "model/stack.h"

namespace culprit {

enum class ProfileKind : uint8_t {
  heap,
  mutex,       // the stacks that released a lock, with the time that others had waited for it
  block,       // the stacks that waited
  contention,  // one of those two; the file does not say
  leaked,      // goroutines that nothing can wake
};

inline std::string_view name_of(ProfileKind kind) {
  return std::to_array<std::string_view>({"heap", "mutex", "block", "contention", "goroutineleak"})
      .at(static_cast<size_t>(kind));
}

struct ProfileSample {
  const Stack* stack = nullptr;
  double count = 0;   // objects in use, waits or goroutines
  double amount = 0;  // bytes in use, or seconds waited
  uint32_t line = 0;
};

// A pprof profile, other than of all goroutines or of threads.
struct Profile {
  Origin origin;
  ProfileKind kind = ProfileKind::heap;
  std::optional<Timestamp> time;
  double allocated_bytes = 0;  // since the process started, which puts heap profiles in order
  std::vector<ProfileSample> samples;
};

}  // namespace culprit
