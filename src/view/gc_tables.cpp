#include "view/gc_tables.h"

#include <array>

#include "base/wording.h"
#include "view/gc_summary.h"

namespace culprit {
namespace {

struct GcInput {
  const Facts& facts;
  const GcTimeline& timeline;
  const TableChoice& choice;

  [[nodiscard]] Cell uptime(double seconds) const {
    return timeline.clock == LogClock::uptime ? Cell(seconds) : Cell();
  }
  [[nodiscard]] Cell wall(double seconds) const {
    const auto time = timeline.wall_time(seconds);
    return time ? Cell(format_timestamp(*time)) : Cell();
  }
};

// The count, sum and maximum of some durations.
struct Durations {
  size_t count = 0;
  double seconds = 0;
  double longest = 0;

  void add(double duration) { *this = {count + 1, seconds + duration, std::max(longest, duration)}; }
};

void fill_heap_chart(Table& table, const GcInput& input) {
  table.layout = Layout::chart;
  table.columns = {{"seconds", "time", Unit::uptime},
                   {"heap_bytes", "Heap in use after collections", Unit::bytes},
                   {"pause_seconds", "Longest pause", Unit::seconds},
                   {"reaching_seconds", "Longest time to reach a safepoint", Unit::seconds}};
  const GcTimeline& timeline = input.timeline;
  const auto span = timeline.span_seconds();
  if (timeline.events.size() + timeline.safepoints.size() < 2 || !span) return;
  constexpr size_t buckets = 200;
  const double origin = timeline.clock == LogClock::wall ? timeline.from_seconds : 0;
  for (size_t bucket = 0; bucket < buckets; ++bucket)
    table.rows.push_back({timeline.from_seconds - origin + *span * static_cast<double>(bucket) / buckets, {}, {}, {}});
  // Each bucket keeps its highest value, so that no spike is lost.
  const auto plot = [&](double seconds, size_t column, MaybeFloat value) {
    Cell& cell = table.rows[static_cast<size_t>(
        std::clamp((seconds - timeline.from_seconds) / *span * buckets, 0.0, buckets - 1.0))][column];
    const auto* highest = std::get_if<double>(&cell);
    if (value && (highest == nullptr || *value > *highest)) cell = *value;
  };
  for (const LoggedEvent& event : timeline.events) {
    if (event->kind != GcKind::remark && event->kind != GcKind::phase) plot(event->start_seconds, 1, event->after);
    if (event->is_pause()) plot(event->start_seconds, 2, event->pause_seconds);
  }
  for (const LoggedSafepoint& safepoint : timeline.safepoints)
    plot(safepoint->start_seconds, 3, safepoint->reaching_seconds);
}

void fill_causes(Table& table, const GcInput& input) {
  table.columns = {{"kind", "kind", Unit::words, true},
                   {"cause", "cause", Unit::name, true},
                   {"count", "count", Unit::count},
                   {"seconds", "paused", Unit::seconds},
                   {"longest_seconds", "longest", Unit::seconds},
                   {"failures", "failed", Unit::count}};
  Groups<std::pair<GcKind, Symbol>, std::pair<Durations, size_t>> causes;
  for (const LoggedEvent& event : input.timeline.events) {
    auto& [durations, failures] = causes[{event->kind, event->cause}];
    durations.add(event->pause_seconds);
    failures += event->failure != GcFailure::none ? 1 : 0;
  }
  std::vector rows(causes.begin(), causes.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.first.seconds; });
  input.choice.fill(table, rows, [](const auto& row) -> std::vector<Cell> {
    const auto& [durations, failures] = row.second;
    const bool is_pause = GcEvent{.kind = row.first.first}.is_pause();
    return {std::string(name_of(row.first.first)),
            symbol_cell(row.first.second),
            count_cell(durations.count),
            is_pause ? Cell(durations.seconds) : Cell(),
            is_pause ? Cell(durations.longest) : Cell(),
            failures > 0 ? count_cell(failures) : Cell()};
  });
}

void fill_worst_pauses(Table& table, const GcInput& input) {
  table.columns = {{"seconds", "pause", Unit::seconds},
                   {"time", "time"},
                   {"uptime_seconds", "uptime", Unit::uptime},
                   {"kind", "kind"},
                   {"cause", "cause", Unit::name},
                   {"before_bytes", "before", Unit::bytes},
                   {"after_bytes", "after", Unit::bytes},
                   {"user_seconds", "user", Unit::seconds},
                   {"system_seconds", "system", Unit::seconds},
                   {"path", "file", Unit::name},
                   {"line", "line", Unit::count}};
  std::vector<LoggedEvent> pauses = input.timeline.events;
  std::erase_if(pauses, [](const LoggedEvent& event) { return !event->is_pause(); });
  const auto shown = static_cast<std::ptrdiff_t>(
      input.choice.most_rows == 0 ? pauses.size() : std::min(pauses.size(), input.choice.most_rows));
  std::partial_sort(pauses.begin(), pauses.begin() + shown, pauses.end(),
                    [](const LoggedEvent& left, const LoggedEvent& right) {
                      return std::pair(right->pause_seconds, left->start_seconds) <
                             std::pair(left->pause_seconds, right->start_seconds);
                    });
  input.choice.fill(table, pauses, [&](const LoggedEvent& event) -> std::vector<Cell> {
    return {double{event->pause_seconds},
            input.wall(event->start_seconds),
            input.uptime(event->start_seconds),
            std::string(name_of(event->kind)),
            symbol_cell(event->cause),
            optional_cell(event->before.get()),
            optional_cell(event->after.get()),
            optional_cell(event->user_seconds.get()),
            optional_cell(event->system_seconds.get()),
            event.log->origin.path.str(),
            event->line > 0 ? count_cell(event->line) : Cell()};
  });
}

void fill_safepoints(Table& table, const GcInput& input) {
  table.columns = {{"operation", "operation", Unit::name, true},
                   {"count", "count", Unit::count},
                   {"seconds", "stopped", Unit::seconds},
                   {"reaching_seconds", "reaching", Unit::seconds},
                   {"longest_reaching_seconds", "longest to reach", Unit::seconds}};
  Groups<Symbol, std::pair<Durations, Durations>> operations;
  for (const LoggedSafepoint& safepoint : input.timeline.safepoints) {
    auto& [stopped, reaching] = operations[input.timeline.operation_of(safepoint)];
    stopped.add(safepoint->total_seconds);
    if (safepoint->reaching_seconds) reaching.add(*safepoint->reaching_seconds);
  }
  std::vector rows(operations.begin(), operations.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.first.seconds; });
  input.choice.fill(table, rows, [](const auto& row) -> std::vector<Cell> {
    const auto& [stopped, reaching] = row.second;
    return {symbol_cell(row.first), count_cell(stopped.count), stopped.seconds,
            reaching.count > 0 ? Cell(reaching.seconds) : Cell(), reaching.count > 0 ? Cell(reaching.longest) : Cell()};
  });
}

void fill_classes(Table& table, const GcInput& input) {
  table.columns = {{"class", "class", Unit::name, true},
                   {"instances", "instances", Unit::count},
                   {"bytes", "size", Unit::bytes},
                   {"more_instances", "change", Unit::change},
                   {"more_bytes", "in size", Unit::bytes}};
  const MemoryFacts& memory = input.facts.memory();
  const bool shows_growth = memory.reports(EvidenceKind::histogram).size() > 1;
  input.choice.fill(table, memory.classes(EvidenceKind::histogram, memory.heap && memory.heap->growth),
                    [&](const ClassGrowth& row) -> std::vector<Cell> {
                      return {row.now->name.str(), count_cell(row.now->instances), static_cast<double>(row.now->bytes),
                              shows_growth ? Cell(row.more_instances) : Cell(),
                              shows_growth ? Cell(static_cast<double>(row.more_bytes)) : Cell()};
                    });
}

// All evidence on one clock.
void fill_milestones(Table& table, const GcInput& input) {
  table.columns = {
      {"time", "time"}, {"uptime_seconds", "uptime", Unit::uptime}, {"event", "event"}, {"path", "file", Unit::name}};
  const MemoryFacts& memory = input.facts.memory();
  if (!memory.timeline.span_seconds()) return;
  std::vector<std::tuple<double, std::string_view, Symbol>> marks;
  const auto mark_event = [&](const LoggedEvent& event, std::string_view what) {
    marks.emplace_back(event->start_seconds, what, event.log->origin.path);
  };
  for (const GcLog* log : input.facts.process().gc_logs) {
    if (log->first_seconds)
      marks.emplace_back(*log->first_seconds, log->is_recorded ? "recording begins" : "log begins", log->origin.path);
  }
  if (memory.heap && memory.heap->growth) mark_event(memory.heap->growth->since, "live set begins to grow");
  if (memory.thrashing) mark_event(memory.thrashing->first, "futile full collections begin");
  for (const ThreadDump* dump : input.facts.process().dumps) {
    if (const auto seconds = memory.timeline.seconds_of(*dump))
      marks.emplace_back(*seconds, "thread dump", dump->origin.path);
  }
  for (const VmReport* report : memory.reports(EvidenceKind::perf_counters)) {
    if (const auto seconds = report->counters.back().uptime_seconds;
        seconds && memory.timeline.clock == LogClock::uptime)
      marks.emplace_back(*seconds, "counters", report->origin.path);
  }
  marks.emplace_back(memory.timeline.to_seconds, "log ends", Symbol());
  std::ranges::stable_sort(marks, {}, [](const auto& mark) { return std::get<0>(mark); });
  for (const auto& [seconds, what, path] : marks)
    table.rows.push_back({input.wall(seconds), input.uptime(seconds), std::string(what), symbol_cell(path)});
}

constexpr auto gc_table_kinds = std::to_array<TableKind<GcInput>>({
    {"summary", "Key figures",
     [](Table& table, const GcInput& input) { fill_gc_summary(table, input.timeline, input.facts); }},
    {"chart", "Over time", fill_heap_chart},
    {"causes", "Causes", fill_causes},
    {"pauses", "Worst pauses", fill_worst_pauses},
    {"safepoints", "Safepoints", fill_safepoints},
    {"classes", "Classes in the last histogram", fill_classes},
    {"timeline", "Timeline", fill_milestones},
});

}  // namespace

std::vector<std::string> gc_table_keys() { return keys_of(gc_table_kinds); }

std::vector<Table> gc_tables(const Facts& facts, const GcQuery& query) {
  if (facts.process().gc_logs.empty() && facts.process().vm_reports.empty()) return {};
  const TimeRange range = range_of(query.period, facts.memory().timeline);
  const auto part =
      std::isinf(range.from) && std::isinf(range.to) ? std::nullopt : std::optional(GcTimeline(facts.process(), range));
  return make_tables("gc", gc_table_kinds, GcInput{facts, part ? *part : facts.memory().timeline, query.choice},
                     query.choice);
}

}  // namespace culprit
