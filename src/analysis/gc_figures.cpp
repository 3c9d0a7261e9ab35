#include "analysis/gc_figures.h"

#include <algorithm>

namespace culprit {
namespace {

void add_to(std::optional<double>& total, MaybeFloat value) {
  if (value) total = total.value_or(0) + *value;
}

void add_percentiles(std::vector<float> pauses, GcFigures& figures) {
  if (pauses.empty()) return;
  auto from = pauses.begin();
  const auto percentile = [&](double share) {
    const auto rank =
        pauses.begin() + static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(pauses.size()))) - 1;
    std::nth_element(std::exchange(from, rank), rank, pauses.end());
    return *rank;
  };
  figures.median_pause_seconds = percentile(0.5);
  figures.p95_pause_seconds = percentile(0.95);
  figures.p99_pause_seconds = percentile(0.99);
  figures.longest_pause_seconds = percentile(1);
}

}  // namespace

GcFigures figures_of(const GcTimeline& timeline) {
  GcFigures figures;
  std::vector<float> pauses;
  size_t full_gcs = 0;
  MaybeFloat last_after;
  for (const auto& [event, log] : timeline.events) {
    if (event->is_pause()) {
      pauses.push_back(event->pause_seconds);
      add_to(figures.pause_seconds, event->pause_seconds);
    }
    full_gcs += event->kind == GcKind::full ? 1 : 0;
    if (event->is_pause()) add_to(figures.user_seconds, event->user_seconds);
    add_to(figures.system_seconds, event->system_seconds);
    if (event->promoted && event->kind == GcKind::young)
      add_to(figures.promoted_bytes, std::max(*event->promoted, 0.0));
    if (event->metaspace) figures.metaspace_bytes = *event->metaspace;
    if (!event->after) continue;
    if (last_after) add_to(figures.allocated_bytes, std::max(*event->before - *last_after, 0.0));
    figures.peak_bytes = std::max({figures.peak_bytes.value_or(0), *event->before, *event->after});
    last_after = event->after;
  }
  if (!pauses.empty()) figures.pauses = pauses.size();
  if (!timeline.events.empty()) figures.full_gcs = full_gcs;
  add_percentiles(std::move(pauses), figures);
  for (const auto& stall : timeline.stalls) add_to(figures.stall_seconds, stall->seconds);
  if (!timeline.safepoints.empty()) figures.safepoints = timeline.safepoints.size();
  for (const LoggedSafepoint& safepoint : timeline.safepoints) {
    add_to(figures.safepoint_seconds, safepoint->total_seconds);
    add_to(figures.reaching_seconds, safepoint->reaching_seconds);
    figures.longest_reaching_seconds = std::max(figures.longest_reaching_seconds, safepoint->reaching_seconds.get());
  }
  return figures;
}

bool lacks_cpu(const GcEvent& event) {
  constexpr double noticeable_seconds = 0.2;
  return event.user_seconds && event.pause_seconds >= noticeable_seconds &&
         2 * (*event.user_seconds + event.system_seconds.value_or(0)) < event.pause_seconds;
}

double worst_share(const std::vector<Loss>& losses, const GcTimeline& timeline) {
  const auto span = timeline.span_seconds();
  if (!span) return 0;
  // The first seconds of any JVM are busy.
  constexpr double shortest_window = 5;
  const double window = std::clamp(*span, shortest_window, 5 * seconds_per_minute);
  double worst = 0;
  double in_window = 0;
  auto oldest = losses.begin();
  for (const Loss& loss : losses) {
    in_window += loss.seconds;
    for (; loss.start_seconds - oldest->start_seconds > window; ++oldest) in_window -= oldest->seconds;
    worst = std::max(worst, in_window);
  }
  return std::min(1.0, worst / window);
}

}  // namespace culprit
