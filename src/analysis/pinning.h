#pragma once

#include <optional>
#include <vector>

#include "analysis/facts.h"

namespace culprit {

// The carriers of virtual threads in one dump.
struct CarrierLoad {
  const Snapshot* snapshot = nullptr;
  size_t carriers = 0;
  Sightings carrying;
  Sightings pinned;      // virtual threads that block on their carrier; only some dumps show their stacks
  size_t unstarted = 0;  // virtual threads that have yet to get a carrier
  bool shows_virtual_stacks = false;

  [[nodiscard]] bool is_full() const { return carriers > 0 && std::max(carrying.size(), pinned.size()) >= carriers; }
};

// A virtual thread has no stack until it has run.
inline bool awaits_carrier(const Sighting& thread) {
  return thread.thread->is_virtual && thread.thread->frames().empty();
}

// One for each dump of the process, series by series.
std::vector<CarrierLoad> carrier_loads_of(const Facts& facts);

enum class PinCause : uint8_t { unknown, monitor, native_frame, class_initialiser };

// Why a stack cannot leave its carrier.
struct Pin {
  PinCause cause = PinCause::unknown;
  std::optional<Depth> depth;
};

// `monitor_depths` are the frames known to hold monitors, which stopped pinning in JDK 24.
Pin find_pin(const Stack& stack, const Activity& activity, std::span<const uint32_t> monitor_depths,
             const Facts& facts);

// The frames of a thread that hold monitors: by its dump, or else by the traces that pass through the same frames.
std::vector<uint32_t> monitor_depths_of(const Sighting& thread, const Process& process);

bool monitors_pin(const Facts& facts);

}  // namespace culprit
