#pragma once

#include <optional>

#include "analysis/gc_timeline.h"

namespace culprit {

// The totals of a stretch of log. What the log does not print is empty.
struct GcFigures {
  std::optional<size_t> pauses;
  std::optional<size_t> full_gcs;
  std::optional<double> pause_seconds;
  std::optional<double> median_pause_seconds;
  std::optional<double> p95_pause_seconds;
  std::optional<double> p99_pause_seconds;
  std::optional<double> longest_pause_seconds;
  std::optional<double>
      allocated_bytes;  // between collections; what is allocated during a concurrent cycle is not seen
  std::optional<double> promoted_bytes;
  std::optional<double> peak_bytes;
  std::optional<double> metaspace_bytes;  // at the end
  std::optional<double> user_seconds;
  std::optional<double> system_seconds;
  std::optional<double> stall_seconds;
  std::optional<size_t> safepoints;
  std::optional<double> safepoint_seconds;
  std::optional<double> reaching_seconds;
  std::optional<double> longest_reaching_seconds;
};

GcFigures figures_of(const GcTimeline& timeline);

// The collector's threads were waiting, not working, for most of a noticeable pause.
bool lacks_cpu(const GcEvent& event);

// Time that the application lost, somewhere in a log.
struct Loss {
  double start_seconds = 0;
  double seconds = 0;
};

// The largest share of time that the losses take in any five minutes, or in the whole of a shorter log.
double worst_share(const std::vector<Loss>& losses, const GcTimeline& timeline);

}  // namespace culprit
