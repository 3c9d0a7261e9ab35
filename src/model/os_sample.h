#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/evidence_kind.h"
#include "model/origin.h"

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
};

struct Gauge {
  GaugeKind kind = GaugeKind::thread_count;
  double value = 0;
  Quote quote;
};

// One look at a process or its host by `top`, `ps` or /proc.
struct OsSample {
  Origin origin;
  EvidenceKind kind = EvidenceKind::proc;
  std::optional<uint32_t> pid;
  std::optional<double> time_of_day_seconds;
  bool starts_count_from_boot = false;  // else a task's start is minus its age
  std::vector<Task> tasks;
  std::vector<Gauge> gauges;
};

}  // namespace culprit
