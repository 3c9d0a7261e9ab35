// What `culprit watch` has seen of a process, over days.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/timestamp.h"
#include "model/origin.h"
#include "model/vm_settings.h"

namespace culprit {

enum class Measure : uint8_t {
  threads,
  open_files,
  resident_bytes,
  anonymous_bytes,
  heap_committed_bytes,
  heap_old_bytes,
  heap_live_bytes,
  metaspace_bytes,
  classes,
  paused_share,

  cpu_seconds,
  gc_seconds,
  full_gcs,
  safepoints,
  safepoint_seconds,
  reaching_seconds,
  quota_periods,
  throttled_periods,

  threads_ulimit,
  threads_cgroup_limit,
  threads_kernel_limit,
  threads_pid_limit,
  threads_map_limit,
  threads_go_limit,
  open_files_ulimit,
  memory_cgroup_limit,
  memory_host_limit,
  heap_limit,
  metaspace_limit,
};
inline constexpr size_t measure_count = static_cast<size_t>(Measure::metaspace_limit) + 1;

enum class MeasureKind : uint8_t { level, total, limit };

struct MeasureInfo {
  Measure measure;
  MeasureKind kind;
  std::string_view key;    // in histories, options and metrics, so it never changes
  std::string_view title;  // of a limit: the setting
  std::optional<Measure> bounds;
};

std::span<const MeasureInfo> all_measures();
const MeasureInfo& info_of(Measure measure);
const MeasureInfo* find_measure(std::string_view key);
// `1,200`, `512 MiB` or `12%`
std::string format_measure(Measure measure, double value);

// The least and the most over some time. Of a total, they are the first and the last.
struct Extent {
  double low = INFINITY;
  double high = -INFINITY;

  explicit operator bool() const { return low <= high; }
  void widen(const Extent& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
  bool operator==(const Extent&) const = default;
};

// Threads whose native names differ only from the first number on.
struct FamilyCount {
  std::string name;  // `pool-*`
  uint32_t low = 0;
  uint32_t high = 0;
  uint32_t pools = 0;  // the least number of separate executors or timers that their names show
  uint32_t ended = 0;  // since the sample before

  bool operator==(const FamilyCount&) const = default;
};

struct Limit {
  Measure setting = Measure::threads_ulimit;
  double value = 0;
};

// One look at the process, or several that were merged.
struct WatchSample {
  Extent seconds;  // since the process started, by a clock that nobody sets
  uint32_t line = 0;
  std::array<Extent, measure_count> measures;
  std::vector<FamilyCount> families;  // the largest, and the largest first

  [[nodiscard]] const Extent& operator[](Measure measure) const { return measures.at(static_cast<size_t>(measure)); }
  [[nodiscard]] std::optional<double> highest(Measure measure) const {
    return (*this)[measure] ? std::optional((*this)[measure].high) : std::nullopt;
  }
  void set(Measure measure, std::optional<double> value) {
    if (value) measures.at(static_cast<size_t>(measure)) = {*value, *value};
  }
  [[nodiscard]] const FamilyCount* family(std::string_view name) const;
  // The tightest.
  [[nodiscard]] std::optional<Limit> limit_on(Measure measure) const;

  void absorb(const WatchSample& later);
  void keep_largest_families();
};

// The same for no two processes, even if they have had the same id.
struct RunIdentity {
  std::string boot;
  uint32_t pid = 0;
  uint64_t start_ticks = 0;

  bool operator==(const RunIdentity&) const = default;
};

struct WatchedRun {
  uint32_t number = 0;  // within its history
  RunIdentity identity;
  std::string program;
  Runtime runtime;
  Timestamp start_time;
  std::vector<WatchSample> samples;  // in time order
  bool has_ended = false;            // under the eyes of the watcher
  // For how long other runs have been watched since; nothing for the latest. Only a reader sets this, and the origin.
  std::optional<double> superseded_seconds;
  Origin origin;

  [[nodiscard]] double span_seconds() const {
    return samples.empty() ? 0 : samples.back().seconds.high - samples.front().seconds.low;
  }
  [[nodiscard]] bool is_over() const { return has_ended || superseded_seconds; }
};

// A bundle that a watcher made, and so may delete.
struct KeptBundle {
  std::string name;
  double time = 0;
  uint64_t bytes = 0;  // 0 until its capture is over
  std::string reason;

  bool operator==(const KeptBundle&) const = default;
};

struct History {
  std::vector<WatchedRun> runs;     // oldest first
  std::vector<KeptBundle> bundles;  // oldest first
};

// Merges samples the more the older they are, and drops the runs that say least. Lows and peaks stay.
void coarsen(History& history);

}  // namespace culprit
