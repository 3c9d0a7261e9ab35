#include <fmt/core.h>

#include "analysis/go/os_threads.h"
#include "analysis/jfr/recording_facts.h"
#include "analysis/pinning.h"
#include "view/page/page_clock.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

constexpr size_t timeline_columns = 1000;

// Keeps the highest point of each column and, for a line, the lowest too, so that no spike is lost.
class TraceReducer {
 public:
  TraceReducer(std::string name, bool is_spikes, const Timeline& timeline)
      : trace_{std::move(name), is_spikes},
        from_(timeline.from),
        to_(timeline.to),
        scale_(timeline_columns / std::max(to_ - from_, 1e-6)) {}

  void add(std::optional<double> x, double y) {
    if (!x || *x < from_ || *x > to_) return;
    if (columns_.empty()) columns_.resize(timeline_columns + 1);
    Extremes& column = columns_[static_cast<size_t>((*x - from_) * scale_)];
    if (y < column.low.second) column.low = {*x, y};
    if (y > column.high.second) column.high = {*x, y};
  }

  Trace finish() && {
    for (const auto& [low, high] : columns_) {
      if (low.second > high.second) continue;
      const bool has_both = !trace_.is_spikes && low.first != high.first;
      if (has_both) append(std::min(low, high));
      append(has_both ? std::max(low, high) : high);
    }
    return std::move(trace_);
  }

 private:
  using Point = std::pair<double, double>;
  struct Extremes {
    Point low{0, INFINITY};
    Point high{0, -INFINITY};
  };

  void append(Point point) {
    trace_.x.push_back(point.first);
    trace_.y.push_back(point.second);
  }

  Trace trace_;
  double from_;
  double to_;
  double scale_;
  std::vector<Extremes> columns_;
};

class TimelineBuilder {
 public:
  TimelineBuilder(const Facts& facts, TimeRange range)
      : facts_(facts), log_(facts.memory().timeline), recording_(facts.process()), clock_(facts) {
    timeline_ = {clock_.is_ordinal, clock_.epoch, INFINITY, -INFINITY};
    if (!log_.events.empty() || !log_.safepoints.empty()) {
      cover(clock_.of_logged(log_.from_seconds, 0));
      cover(clock_.of_logged(log_.to_seconds, log_.events.size() - 1));
    }
    for (const double time : {recording_.from, recording_.to})
      cover(recording_.empty() ? std::nullopt : clock_.of_wall_time(time));
    for (const Snapshot* snapshot : snapshots()) cover(clock_.of(*snapshot));
    timeline_.from = std::max(timeline_.from, range.from);
    timeline_.to = std::min(timeline_.to, range.to);
  }

  std::optional<Timeline> build() && {
    if (!(timeline_.from < timeline_.to)) return std::nullopt;
    add_heap();
    add_pauses();
    add_rates();
    add_threads();
    if (facts_.process().runtime.is_go) add_os_threads();
    add_cpu();
    constexpr size_t most_markers = 200;
    const std::vector<const Snapshot*> dumps = snapshots();
    for (const Snapshot* snapshot : std::span(dumps).last(std::min(dumps.size(), most_markers))) {
      if (const auto x = clock_.of(*snapshot); x && snapshot->dump->traits.has_stacks)
        timeline_.dumps.emplace_back(*x, fmt::format("dump {}", snapshot->position + 1));
    }
    return std::move(timeline_);
  }

 private:
  void cover(std::optional<double> x) {
    timeline_.from = std::min(timeline_.from, x.value_or(INFINITY));
    timeline_.to = std::max(timeline_.to, x.value_or(-INFINITY));
  }

  [[nodiscard]] std::vector<const Snapshot*> snapshots() const {
    std::vector<const Snapshot*> all;
    if (facts_.primary() == nullptr) return all;
    for (const Snapshot& snapshot : facts_.primary()->snapshots) all.push_back(&snapshot);
    return all;
  }

  [[nodiscard]] TraceReducer line(std::string name) const { return {std::move(name), false, timeline_}; }
  [[nodiscard]] TraceReducer spikes(std::string name) const { return {std::move(name), true, timeline_}; }
  [[nodiscard]] std::optional<double> x_of_event(size_t index) const {
    return clock_.of_logged(log_.events[index]->start_seconds, index);
  }

  void add_lane(std::string_view key, std::string title, Unit unit, std::span<TraceReducer> reducers) {
    Lane lane{key, std::move(title), unit};
    for (TraceReducer& reducer : reducers) {
      Trace trace = std::move(reducer).finish();
      if (trace.x.size() > (trace.is_spikes ? 0U : 1U)) lane.traces.push_back(std::move(trace));
    }
    if (!lane.traces.empty()) timeline_.lanes.push_back(std::move(lane));
  }

  [[nodiscard]] std::string logged(std::string_view title) const {
    return fmt::format("{}{}", title,
                       clock_.is_log_adrift ? " (on the log's own clock, drawn to end at the last dump)" : "");
  }

  void add_heap() {
    std::array traces{line("before a collection"), line("after"), line("live set")};
    const GcEvent* last_clean = facts_.memory().heap ? facts_.memory().heap->latest.entry : nullptr;
    std::optional<double> live;
    for (size_t index = log_.events.size(); index-- > 0;) {
      const GcEvent& event = *log_.events[index].entry;
      if (!event.after) continue;
      const auto x = x_of_event(index);
      traces[0].add(x, *event.before);
      traces[1].add(x, *event.after);
      if (live || &event == last_clean) traces[2].add(x, live.emplace(std::min(live.value_or(INFINITY), *event.after)));
    }
    add_lane("heap", logged("Heap"), Unit::bytes, traces);
  }

  void add_pauses() {
    std::array pauses{spikes("pause"), spikes("full collection")};
    for (size_t index = 0; index < log_.events.size(); ++index) {
      const LoggedEvent& event = log_.events[index];
      if (event->is_pause())
        pauses.at(event->kind == GcKind::full ? 1 : 0).add(x_of_event(index), event->pause_seconds);
    }
    add_lane("pauses", logged("Pauses"), Unit::seconds, pauses);
    std::array reaching{spikes("time to safepoint")};
    for (const LoggedSafepoint& safepoint : log_.safepoints) {
      if (safepoint->reaching_seconds && !clock_.is_ordinal)
        reaching[0].add(clock_.of_logged(safepoint->start_seconds, 0), *safepoint->reaching_seconds);
    }
    add_lane("safepoints", logged("Time to safepoint"), Unit::seconds, reaching);
  }

  // Over stretches of several collections, since two in a row can be a moment apart.
  void add_rates() {
    if (clock_.is_ordinal) return;
    std::array traces{line("allocation"), line("promotion")};
    const double stretch = (timeline_.to - timeline_.from) / 200;
    const GcEvent* previous = nullptr;
    double since = 0;
    double allocated = 0;
    std::optional<double> promoted;
    for (const LoggedEvent& event : log_.events) {
      if (!event->after) continue;
      if (previous == nullptr) since = event->start_seconds;
      if (previous != nullptr) allocated += std::max(*event->before - *previous->after, 0.0);
      if (event->promoted && event->kind == GcKind::young)
        promoted = promoted.value_or(0) + std::max(*event->promoted, 0.0);
      previous = event.entry;
      if (const double seconds = event->start_seconds - since; seconds >= stretch) {
        const auto x = clock_.of_logged(since = event->start_seconds, 0);
        traces[0].add(x, std::exchange(allocated, 0) / seconds);
        if (promoted) traces[1].add(x, *std::exchange(promoted, 0) / seconds);
      }
    }
    add_lane("rates", logged("Allocation and promotion"), Unit::bytes_per_second, traces);
  }

  // The families that have changed most, and of equals the largest.
  [[nodiscard]] std::vector<Symbol> notable_families() const {
    Groups<Symbol, std::pair<size_t, size_t>> extremes;
    for (const Snapshot* snapshot : snapshots()) {
      for (const auto& [family, size] : snapshot->family_sizes)
        extremes[family].second = std::max(extremes[family].second, size);
    }
    std::vector<std::tuple<size_t, size_t, std::string_view, Symbol>> ranked;
    for (auto& [family, sizes] : extremes) {
      const size_t* first = find_in(facts_.primary()->snapshots.front().family_sizes, family);
      if (sizes.second > 1)
        ranked.emplace_back(sizes.second - (first != nullptr ? *first : 0), sizes.second, family.view(), family);
    }
    std::ranges::sort(ranked, std::greater(), [](const auto& entry) {
      return std::tie(std::get<0>(entry), std::get<1>(entry), std::get<2>(entry));
    });
    constexpr size_t most_families = 5;
    std::vector<Symbol> families;
    for (const auto& entry : std::span(ranked).first(std::min(ranked.size(), most_families)))
      families.push_back(std::get<3>(entry));
    return families;
  }

  void add_virtual_threads(const Series& series, std::vector<TraceReducer>& traces) const {
    TraceReducer all = line("virtual");
    TraceReducer waiting = line("virtual, waiting for a carrier");
    bool has_waiting = false;
    for (const Snapshot& snapshot : series.snapshots) {
      const auto x = series.is_primary ? clock_.of(snapshot)
                     : snapshot.time   ? clock_.of_wall_time(snapshot.time->seconds)
                                       : std::nullopt;
      const Sightings threads =
          those(snapshot.threads, [](const Sighting& thread) { return thread.thread->is_virtual; });
      const size_t unstarted = those(threads, awaits_carrier).size();
      all.add(x, static_cast<double>(threads.size()));
      waiting.add(x, static_cast<double>(unstarted));
      has_waiting |= unstarted > 0;
    }
    traces.push_back(std::move(all));
    if (has_waiting) traces.push_back(std::move(waiting));
  }

  void add_threads() {
    std::vector traces{line("all"), line("all, as recorded")};
    for (const CountReading* reading : recording_.rows(&RecordingPart::thread_counts))
      traces[1].add(clock_.of_wall_time(reading->time), static_cast<double>(reading->count));
    const std::vector<Symbol> families = snapshots().size() > 1 ? notable_families() : std::vector<Symbol>();
    for (const Symbol family : families) traces.push_back(line(family.empty() ? "(unnamed)" : family.str()));
    for (const Snapshot* snapshot : snapshots()) {
      traces[0].add(clock_.of(*snapshot), static_cast<double>(snapshot->dump->listed_threads()));
      for (size_t index = 0; index < families.size(); ++index) {
        const size_t* size = find_in(snapshot->family_sizes, families[index]);
        traces[index + 2].add(clock_.of(*snapshot), size != nullptr ? static_cast<double>(*size) : 0);
      }
    }
    if (const Series* series = facts_.virtual_threads()) add_virtual_threads(*series, traces);
    add_lane("threads", facts_.process().runtime.is_go ? "Goroutines" : "Threads", Unit::count, traces);
  }

  void add_os_threads() {
    std::array traces{line("all"), line("in system calls and C calls"), line("locked to goroutines")};
    HashMap<Symbol, const Snapshot*> by_folder;
    std::array<bool, 2> is_used{};
    for (const Snapshot* snapshot : snapshots().size() > 1 ? snapshots() : std::vector<const Snapshot*>()) {
      const auto [entry, is_alone] = by_folder.emplace(snapshot->dump->origin.folder, snapshot);
      if (!is_alone) entry->second = nullptr;
      const ThreadTakers takers = thread_takers_in(*snapshot);
      traces[1].add(clock_.of(*snapshot), static_cast<double>(takers.in_calls.size()));
      traces[2].add(clock_.of(*snapshot), static_cast<double>(takers.locked.size()));
      is_used = {is_used[0] || !takers.in_calls.empty(), is_used[1] || takers.locked.size() > 1};
    }
    for (const OsSample* sample : facts_.process().os_samples) {
      const Snapshot* beside = by_folder[sample->origin.folder];
      const auto x = beside != nullptr ? clock_.of(*beside)
                     : sample->time    ? clock_.of_wall_time(sample->time->seconds)
                                       : std::nullopt;
      for (const Gauge& gauge : sample->gauges) {
        if (gauge.kind == GaugeKind::runtime_threads || gauge.kind == GaugeKind::thread_count)
          traces[0].add(x, gauge.value);
      }
    }
    if (!is_used[1]) traces[2] = line("");
    if (!is_used[0]) traces[1] = line("");
    add_lane("os-threads", "OS threads", Unit::count, traces);
  }

  void add_cpu() {
    std::array recorded{line("process"), line("machine")};
    const auto loads = recording_.rows(&RecordingPart::machine_loads);
    for (const MachineLoad* load : loads) {
      recorded[0].add(clock_.of_wall_time(load->time), load->process_share);
      recorded[1].add(clock_.of_wall_time(load->time), load->total_share);
    }
    if (!loads.empty()) return add_lane("cpu", "CPU, of the whole machine", Unit::share, recorded);
    std::array dumped{line("all threads")};
    for (const Snapshot* snapshot : snapshots()) {
      if (snapshot->position == 0 || snapshot->dump->traits.is_of_goroutines) continue;
      std::optional<double> cores;
      for (const Sighting* thread : snapshot->threads) {
        if (const auto share = thread->previous != nullptr ? thread->cpu_share_since(*thread->previous) : std::nullopt)
          cores = cores.value_or(0) + *share;
      }
      if (cores) dumped[0].add(clock_.of(*snapshot), *cores);
    }
    add_lane("cpu", "CPU since the dump before, of one core", Unit::share, dumped);
  }

  const Facts& facts_;
  const GcTimeline& log_;
  RecordingFacts recording_;
  PageClock clock_;
  Timeline timeline_;
};

}  // namespace

std::optional<Timeline> timeline_of(const Facts& facts, TimeRange range) {
  if (facts.process().watched != nullptr) return timeline_of(*facts.process().watched, range);
  return TimelineBuilder(facts, range).build();
}

}  // namespace culprit
