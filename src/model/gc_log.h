#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/maybe_float.h"
#include "base/timestamp.h"
#include "model/origin.h"
#include "model/vm_settings.h"

namespace culprit {

enum class GcKind : uint8_t {
  young,
  mixed,
  full,
  degenerated,  // a concurrent cycle that had to finish with the application stopped
  remark,       // the pause that ends the marking of the old generation
  phase,        // any other pause of a concurrent cycle
  young_cycle,  // these two are whole concurrent cycles, and no pauses
  cycle,
};

std::string_view name_of(GcKind kind);

enum class GcFailure : uint8_t { none, evacuation, promotion, concurrent_mode };

// A pause or a cycle. Sizes are in bytes, of the whole heap unless they say otherwise.
struct GcEvent {
  double start_seconds = 0;  // on the log's clock
  Symbol cause;
  uint32_t line = 0;
  float pause_seconds = 0;
  MaybeFloat before;
  MaybeFloat after;
  MaybeFloat capacity;
  MaybeFloat promoted;
  MaybeFloat metaspace;  // in use afterwards; the permanent generation before JDK 8
  MaybeFloat user_seconds;
  MaybeFloat system_seconds;
  GcKind kind = GcKind::young;
  GcFailure failure = GcFailure::none;

  [[nodiscard]] bool is_pause() const { return kind != GcKind::cycle && kind != GcKind::young_cycle; }
};

struct Safepoint {
  double start_seconds = 0;
  Symbol operation;
  uint32_t line = 0;
  float total_seconds = 0;
  MaybeFloat reaching_seconds;  // the part spent waiting for threads to stop
};

// A thread that waited for the collector to free memory.
struct AllocationStall {
  double start_seconds = 0;
  uint32_t line = 0;
  float seconds = 0;
};

// A thread that `-XX:+SafepointTimeout` reported.
struct LateThread {
  Symbol name;
  uint32_t line = 0;
};

enum class LogClock : uint8_t { none, uptime, wall };

// What one file holds of the GC and safepoint log of one run.
struct GcLog {
  Origin origin;
  uint32_t line = 0;
  Runtime runtime;
  Collector collector = Collector::unknown;
  VmFlags flags;
  std::optional<uint32_t> pid;
  LogClock clock = LogClock::none;
  std::optional<Timestamp> start_time;  // of the JVM, when the log has both clocks
  bool starts_with_jvm = false;         // else it may go on from a rotated file
  bool is_recorded = false;             // taken from a recording, which has no lines, and may omit brief safepoints
  std::optional<double> first_seconds;
  double last_seconds = 0;

  std::vector<GcEvent> events;
  std::vector<Safepoint> safepoints;
  std::vector<Safepoint>
      safepoint_statistics;  // the rows of JDK 8's table, which repeat the safepoints with their names
  std::vector<AllocationStall> stalls;
  std::vector<LateThread> late_threads;

  [[nodiscard]] bool is_empty() const {
    return events.empty() && safepoints.empty() && safepoint_statistics.empty() && stalls.empty() &&
           late_threads.empty();
  }
};

}  // namespace culprit
