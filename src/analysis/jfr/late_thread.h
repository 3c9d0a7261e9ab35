#pragma once

#include <optional>
#include <span>

#include "analysis/gc_timeline.h"
#include "analysis/jfr/busy_threads.h"

namespace culprit {

// The thread that slow safepoints waited for, as samples show it.
struct LateSuspect {
  RecordedThread thread;
  size_t stalls_seen = 0;  // at which it was sampled
  size_t stalls = 0;       // that the recording covers
  std::optional<SharedFrame> loop;
  size_t samples = 0;  // that `loop` was looked for in
  // It was only sampled once it had stopped, so `loop` is where it got to and not where it was held.
  bool is_past_loop = false;
  bool has_run_throughout = false;  // as far as its CPU time tells
  const ThreadEvent* sample = nullptr;
};

// Nothing unless one thread stands out.
std::optional<LateSuspect> find_late_thread(std::span<const LoggedSafepoint> slow, const GcTimeline& timeline,
                                            const RecordingFacts& recording);

}  // namespace culprit
