// Some requests run Java code in the JVM. Where that finds no room, it can end the JVM or start full collections.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "capture/target.h"
#include "formats/perf_data/perf_counters.h"

namespace culprit {

// Garbage counts as used. A figure that is not known is nothing.
struct JvmRoom {
  std::optional<double> heap_bytes;
  std::optional<double> metaspace_bytes = INFINITY;
};

// By the output of `VM.flags`, and by the counters or else the output of `GC.heap_info`.
JvmRoom room_in_jvm(std::string_view flags, const PerfCounters& counters, std::string_view heap_info);

// Why the JVM cannot spare this much; empty if it can.
std::string lack_of_room(const JvmRoom& room, double heap_bytes, double metaspace_bytes);

// The recorder loads some hundred classes, starts threads, and takes buffers on and off the heap.
std::string lack_of_room_to_record(const JvmRoom& room, const Target& target);

}  // namespace culprit
