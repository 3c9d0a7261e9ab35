#pragma once

#include "formats/perf_data/perf_counters.h"
#include "model/history.h"

namespace culprit {

// Turns readings of a JVM's counters into the figures of a history.
class JvmGauges {
 public:
  // The sample has its time.
  void read(const PerfCounters& counters, WatchSample& sample);

 private:
  struct Reading {
    double seconds = 0;
    double safepoint_seconds = 0;
    uint64_t old_collections = 0;
    double old_bytes = 0;
    double committed_bytes = 0;
  };

  void follow_live_heap(const PerfCounters& counters, const Reading& now);

  std::optional<Reading> before_;
  std::optional<double> live_bytes_;
};

}  // namespace culprit
