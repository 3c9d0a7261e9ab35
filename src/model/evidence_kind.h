#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace culprit {

enum class EvidenceKind : uint8_t {
  thread_dump,
  pinned_trace,
  gc_log,
  heap_dump,
  jfr,
  histogram,
  finalizer_info,
  classloader_stats,
  heap_info,
  vm_flags,
  perf_counters,
  safepoint_watch,
  error_log,
  crash_log,
  profile,
  metrics,
  sched_trace,
  timestamp,
  top,
  ps,
  proc,
  manifest,
  history,
  other,
};

inline std::string_view name_of(EvidenceKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"thread-dump",       "pinned-trace", "gc-log",    "heap-dump",     "jfr",       "histogram", "finalizer-info",
       "classloader-stats", "heap-info",    "vm-flags",  "perf-counters", "safepoint-watch", "error-log", "crash-log", "profile",
       "metrics",           "sched-trace",  "timestamp", "top",           "ps",        "proc",      "manifest",
       "history",           "other"});
  static_assert(names.size() == static_cast<size_t>(EvidenceKind::other) + 1);
  return names.at(static_cast<size_t>(kind));
}

}  // namespace culprit
