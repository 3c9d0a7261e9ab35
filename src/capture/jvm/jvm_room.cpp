#include "capture/jvm/jvm_room.h"

#include "base/scan.h"
#include "capture/headroom.h"
#include "capture/jvm/perf_file.h"
#include "formats/gc/gc_text.h"
#include "formats/gc/heap_summary.h"

namespace culprit {

JvmRoom room_in_jvm(std::string_view flags, const PerfCounters& counters, std::string_view heap_info) {
  VmFlags known;
  read_flags(flags, known);
  std::optional<HeapReading> reading;
  while (!heap_info.empty()) read_heap_summary({.text = trim(take_field(heap_info, '\n'))}, reading);
  JvmRoom room;
  if (const auto most = counters.number("sun.gc.generation.1.maxCapacity")) {
    // All of G1's heap can become old.
    const bool is_g1 = counters.text("sun.gc.collector.0.name").starts_with("G1");
    room.heap_bytes = *most - (is_g1 ? heap_bytes(counters, "used")
                                     : counters.number("sun.gc.generation.1.space.0.used").value_or(0));
  } else if (reading && known.contains("MaxHeapSize")) {
    room.heap_bytes = known["MaxHeapSize"] - reading->used_bytes;
  }
  if (known.contains("MaxMetaspaceSize") || known.empty()) {
    auto used = counters.number("sun.gc.metaspace.capacity");
    if (!used && reading) used = reading->metaspace_bytes;
    room.metaspace_bytes = used && !known.empty() ? std::optional(known["MaxMetaspaceSize"] - *used) : std::nullopt;
  }
  // Classes are about an eighth of the metadata, and have a space of their own.
  if (const auto most = counters.number("sun.gc.compressedclassspace.maxCapacity"); most > 0.0 && room.metaspace_bytes)
    room.metaspace_bytes =
        std::min(*room.metaspace_bytes,
                 8 * (most.value_or(0) - counters.number("sun.gc.compressedclassspace.capacity").value_or(0)));
  return room;
}

std::string lack_of_room(const JvmRoom& room, double heap_bytes, double metaspace_bytes) {
  if (!room.heap_bytes || !room.metaspace_bytes) return "it does not show whether it has the memory for that";
  if (*room.heap_bytes < heap_bytes) return "its heap may be too full for that";
  return *room.metaspace_bytes < metaspace_bytes ? "its metaspace is too full for that" : "";
}

std::string lack_of_room_to_record(const JvmRoom& room, const Target& target) {
  constexpr double needed_threads = 16;
  if (spare_threads(target) < needed_threads) return "it is too close to its limit of threads for that";
  if (spare_memory_bytes(target) < 96.0 * mebibyte) return "its container is too close to its memory limit for that";
  return lack_of_room(room, 32.0 * mebibyte, 16.0 * mebibyte);
}

}  // namespace culprit
