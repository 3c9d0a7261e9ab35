#include "view/gc_summary.h"

#include "analysis/gc_figures.h"

namespace culprit {
namespace {

GcFigures figures_or_counters(const GcTimeline& timeline, const Facts& facts, std::optional<double>& span) {
  GcFigures figures = figures_of(timeline);
  if (!facts.memory().timeline.events.empty()) return figures;
  for (const VmReport* report : facts.process().vm_reports) {
    if (report->counters.empty()) continue;
    const GcCounters& totals = report->counters.back();
    figures.pauses = totals.pauses;
    figures.full_gcs = totals.full_gcs;
    figures.pause_seconds = totals.pause_seconds;
    span = totals.uptime_seconds;
    if (figures.safepoints) continue;
    figures.safepoints = totals.safepoints;
    figures.reaching_seconds = totals.reaching_seconds;
  }
  return figures;
}

}  // namespace

void fill_gc_summary(Table& table, const GcTimeline& timeline, const Facts& facts) {
  std::optional<double> span = timeline.span_seconds();
  const GcFigures figures = figures_or_counters(timeline, facts, span);
  const bool is_whole = timeline.events.size() == facts.memory().timeline.events.size();
  const std::optional<LiveSet> live = is_whole ? facts.memory().heap : live_set_of(timeline, Space::heap, false);
  const auto per_second = [&](std::optional<double> total) {
    return total && span > 0.0 ? std::optional(*total / span.value_or(1)) : std::nullopt;
  };
  const auto count = [](std::optional<size_t> value) { return value ? count_cell(*value) : Cell(); };
  const auto paused = per_second(figures.pause_seconds);
  std::optional<double> heap_now;
  for (const VmReport* report : facts.process().vm_reports)
    heap_now = report->heap ? report->heap->used_bytes : heap_now;

  table.layout = Layout::record;
  std::vector<Cell>& row = table.rows.emplace_back();
  const auto add = [&](std::string_view key, std::string_view title, Unit unit, Cell cell) {
    table.columns.push_back({key, title, unit});
    row.push_back(std::move(cell));
  };
  add("collector", "collector", Unit::words,
      timeline.collector != Collector::unknown ? Cell(std::string(name_of(timeline.collector))) : Cell());
  add("span_seconds", "time covered", Unit::seconds, optional_cell(span));
  add("throughput", "throughput", Unit::share, paused ? Cell(std::max(0.0, 1 - *paused)) : Cell());
  add("pauses", "pauses", Unit::count, count(figures.pauses));
  add("full_gcs", "full collections", Unit::count, count(figures.full_gcs));
  add("pause_seconds", "paused in all", Unit::seconds, optional_cell(figures.pause_seconds));
  add("median_pause_seconds", "median pause", Unit::seconds, optional_cell(figures.median_pause_seconds));
  add("p95_pause_seconds", "95th percentile", Unit::seconds, optional_cell(figures.p95_pause_seconds));
  add("p99_pause_seconds", "99th percentile", Unit::seconds, optional_cell(figures.p99_pause_seconds));
  add("longest_pause_seconds", "longest pause", Unit::seconds, optional_cell(figures.longest_pause_seconds));
  add("user_seconds", "user CPU in pauses", Unit::seconds, optional_cell(figures.user_seconds));
  add("system_seconds", "system CPU in pauses", Unit::seconds, optional_cell(figures.system_seconds));
  add("stall_seconds", "allocation stalls", Unit::seconds, optional_cell(figures.stall_seconds));
  add("max_heap_bytes", "maximum heap", Unit::bytes, optional_cell(timeline.max_heap_bytes()));
  add("peak_bytes", "most in use", Unit::bytes, optional_cell(figures.peak_bytes));
  add("used_bytes", "in use when asked", Unit::bytes, optional_cell(heap_now));
  add("live_bytes", "live set", Unit::bytes, live ? Cell(live->bytes) : Cell());
  add("live_bytes_per_second", "its growth", Unit::bytes_per_second,
      optional_cell(live ? live->bytes_per_second() : std::nullopt));
  add("seconds_until_full", "heap full in", Unit::seconds,
      optional_cell(live ? live->seconds_until(timeline.max_heap_bytes()) : std::nullopt));
  add("allocated_bytes_per_second", "allocation", Unit::bytes_per_second,
      optional_cell(per_second(figures.allocated_bytes)));
  add("promoted_bytes_per_second", "promotion", Unit::bytes_per_second,
      optional_cell(per_second(figures.promoted_bytes)));
  add("metaspace_bytes", "metaspace", Unit::bytes, optional_cell(figures.metaspace_bytes));
  add("safepoints", "safepoints", Unit::count, count(figures.safepoints));
  add("safepoint_seconds", "stopped in all", Unit::seconds, optional_cell(figures.safepoint_seconds));
  add("reaching_seconds", "of which reaching them", Unit::seconds, optional_cell(figures.reaching_seconds));
  add("longest_reaching_seconds", "longest to reach", Unit::seconds, optional_cell(figures.longest_reaching_seconds));
}

}  // namespace culprit
