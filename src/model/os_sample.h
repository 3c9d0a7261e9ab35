#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/timestamp.h"
#include "model/evidence_kind.h"
#include "model/origin.h"
#include "model/vm_settings.h"

namespace culprit {

// A thread as the operating system sees it.
struct Task {
  uint32_t id = 0;
  uint32_t line = 0;
  Symbol name;  // Linux keeps 15 bytes of it
  std::optional<bool> is_runnable;
  std::optional<double> cpu_seconds;
  std::optional<double> cpu_share;          // of one core, over the tool's sampling interval
  std::optional<double> run_queue_seconds;  // spent ready to run with no CPU to run on
  std::optional<double> start_seconds;      // on a clock that all tasks of the sample share
};

enum class GaugeKind : uint8_t {
  thread_count,
  thread_limit,
  cpu_count,
  load_average,
  host_idle_share,
  host_steal_share,
  host_uptime_seconds,
  quota_periods,
  throttled_periods,
  // From the Go runtime:
  runtime_threads,
  peak_threads,
  idle_threads,
  max_procs,
  goroutines,
  goroutines_outside_go,  // in a system call or C call
  start_time,
  runtime_thread_limit,  // as `debug.SetMaxThreads` sets it
};

struct Gauge {
  GaugeKind kind = GaugeKind::thread_count;
  double value = 0;
  Quote quote;
};

// One look at a process or its host by `top`, `ps`, /proc or the counters of the Go runtime.
struct OsSample {
  Origin origin;
  EvidenceKind kind = EvidenceKind::proc;
  std::optional<uint32_t> pid;
  Runtime runtime;
  uint32_t line = 0;  // where it starts in a log; 0 if that is in another file
  std::optional<Timestamp> time;
  std::optional<double> time_of_day_seconds;
  bool starts_count_from_boot = false;  // else a task's start is minus its age
  std::vector<Task> tasks;
  std::vector<Gauge> gauges;
};

}  // namespace culprit
