#pragma once

#include <array>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "capture/target.h"
#include "formats/perf_data/perf_counters.h"

namespace culprit {

// Writes the GC log that the JVM does not, from readings of its counters. Each shows the last young and the last full
// collection. The sizes are those of the readings before and after, and so a little off.
class CollectionLogger {
 public:
  // Returns whether a collection is under way.
  bool add_reading(std::string_view perf_data);
  // In the unified format. Empty if it has seen none, as with ZGC and Shenandoah.
  [[nodiscard]] std::string log() const;

 private:
  struct Collection {
    double end = 0;
    double seconds = 0;
    bool is_full = false;
    std::string cause;

    double before = 0;
    double after = 0;
    double capacity = 0;
    double metaspace = 0;
  };

  void begin(const PerfCounters& counters, std::string_view collector);
  void remember(const PerfCounters& counters);

  std::vector<Collection> collections_;
  std::string banner_;
  double start_time_ = 0;
  double uptime_ = 0;
  std::array<uint64_t, 2> known_entries_{};  // young and full; 0 unless one is under way
  std::array<uint64_t, 2> known_exits_{};
  std::optional<double> used_;  // at the reading before, as are the next two
  double old_used_ = 0;
  double eden_room_ = 0;
  std::string cause_under_way_;
  size_t settled_ = 0;  // collections whose size after is final
};

// Gives a logger a hundred readings a second.
class CollectionWatch {
 public:
  explicit CollectionWatch(const Target& target);

  [[nodiscard]] bool is_collecting() const { return is_collecting_; }
  std::string finish();

 private:
  void watch(const std::stop_token& stop);

  Descriptor file_;
  CollectionLogger logger_;
  std::atomic<bool> is_collecting_ = false;
  std::jthread thread_;
};

}  // namespace culprit
