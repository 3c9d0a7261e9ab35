#include "view/page/page_parts.h"
#include "view/watch_status.h"

namespace culprit {
namespace {

// A sample that stands for a long time gives two points, so that neither its low nor its peak is lost.
Trace trace_of_row(const WatchRow& row, const Timeline& timeline) {
  Trace trace{std::string(row.title)};
  const auto add = [&](double x, double y) {
    if (x < timeline.from || x > timeline.to) return;
    trace.x.push_back(x);
    trace.y.push_back(y);
  };
  for (const auto& [seconds, value] : row.course) {
    if (seconds.low < seconds.high) add(seconds.low, value.low);
    add(seconds.high, value.high);
  }
  return trace;
}

}  // namespace

std::optional<Timeline> timeline_of(const WatchedRun& run, TimeRange range) {
  Timeline timeline{.epoch = run.start_time.seconds,
                    .from = std::max(range.from, run.samples.front().seconds.low),
                    .to = std::min(range.to, run.samples.back().seconds.high)};
  if (!(timeline.from < timeline.to)) return std::nullopt;
  const std::vector<WatchRow> figures = figure_rows(run);
  const auto add_lane = [&](std::string_view key, std::string title, std::initializer_list<std::string_view> rows) {
    Lane lane{key, std::move(title)};
    for (const WatchRow& row : figures) {
      if (std::ranges::count(rows, row.key) == 0) continue;
      lane.unit = row.unit;
      lane.traces.push_back(trace_of_row(row, timeline));
    }
    constexpr size_t most_families = 5;
    for (const WatchRow& row : family_rows(run, key == "threads" && !run.runtime.is_go ? most_families : 0))
      lane.traces.push_back(trace_of_row(row, timeline));
    std::erase_if(lane.traces, [](const Trace& trace) { return trace.x.size() < 2; });
    if (!lane.traces.empty()) timeline.lanes.push_back(std::move(lane));
  };
  add_lane("threads", "Threads", {"threads"});
  add_lane("files", "Open files", {"open_files"});
  add_lane("heap", "Memory", {"resident_bytes", "heap_old_bytes", "heap_live_bytes"});
  add_lane("metaspace", "Metaspace", {"metaspace_bytes"});
  add_lane("safepoints", "Pauses", {"paused_share"});
  add_lane("cpu", "CPU", {"cpu_share", "throttled_share"});
  return timeline;
}

}  // namespace culprit
