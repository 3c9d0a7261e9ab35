// The `hsperfdata` file of a live JVM, which it keeps up to date by itself.
#pragma once

#include <optional>
#include <string>

#include "capture/target.h"
#include "formats/perf_data/perf_counters.h"

namespace culprit {

// There is none under `-XX:+PerfDisableSharedMem` or `-XX:-UsePerfData`.
Descriptor open_perf_file(const Target& target);
std::optional<std::string> read_perf_file(const Descriptor& file);
inline std::optional<std::string> read_perf_file(const Target& target) {
  return read_perf_file(open_perf_file(target));
}

// Blanks the command line and the properties, apart from the JVM's version and its harmless flags.
std::string without_secrets(std::string bytes);

// JDK 25 no longer counts it, and then it goes by the clock.
double uptime_seconds(const PerfCounters& counters);

// The `used` or `capacity` of all spaces of the heap together.
double heap_bytes(const PerfCounters& counters, std::string_view figure);

}  // namespace culprit
