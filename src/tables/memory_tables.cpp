// Collections, safepoints and the JVM's own figures.
#include "model/history.h"
#include "tables/definition.h"

namespace culprit {
namespace {

// What to add to the seconds of a log for an uptime.
std::optional<double> uptime_offset(const Facts& facts) {
  const LogClock clock = facts.memory().timeline.clock;
  if (clock == LogClock::uptime) return 0;
  const std::optional<Timestamp>& start = facts.process().start_time;
  return clock == LogClock::wall && start ? std::optional(-start->seconds) : std::nullopt;
}

template <class Entry>
struct LogRow {
  Logged<Entry> logged;
  const Facts* facts;

  const Entry* operator->() const { return logged.entry; }
  [[nodiscard]] size_t identity() const { return absl::HashOf(logged.entry); }
  [[nodiscard]] const GcTimeline& timeline() const { return facts->memory().timeline; }

  static Value time(const LogRow& row) { return row.timeline().wall_time(row->start_seconds); }
  static Value uptime(const LogRow& row) {
    const auto offset = uptime_offset(*row.facts);
    return offset ? seconds_value(row->start_seconds + *offset) : Value();
  }
  static Value path(const LogRow& row) { return row.logged.log->origin.path; }
  static Value line(const LogRow& row) { return null_if_zero(row->line); }
};

// On the clock of the log, and wide enough for the rounding of its cells.
TimeRange wanted_in_log(const Scan& scan) {
  const bool is_wall = scan.lookup.range_column == "time";
  const TimeRange range = scan.lookup.range_of(is_wall ? "time" : "uptime_seconds");
  const double offset = is_wall ? scan.facts().memory().timeline.wall_time(0).value_or(Timestamp{}).seconds
                                : uptime_offset(scan.facts()).value_or(0);
  constexpr double margin_seconds = 0.001;
  return {range.from - offset - margin_seconds, range.to - offset + margin_seconds};
}

template <class Entry, std::vector<Logged<Entry>> GcTimeline::*Entries>
bool log_rows(Scan& scan, std::vector<LogRow<Entry>>& rows) {
  const std::vector<Logged<Entry>>& all = scan.facts().memory().timeline.*Entries;
  const TimeRange range = scan.source().is_log_in_order ? wanted_in_log(scan) : TimeRange{};
  const auto start_of = [](const Logged<Entry>& entry) { return entry->start_seconds; };
  auto next = std::ranges::lower_bound(all, range.from, {}, start_of) + static_cast<std::ptrdiff_t>(scan.position);
  const auto end = std::ranges::upper_bound(all, range.to, {}, start_of);
  for (; next < end && rows.size() < block_rows; ++next, ++scan.position) rows.push_back({*next, &scan.facts()});
  return next < end;
}

Value bytes_value(MaybeFloat bytes) { return bytes ? Value(std::llround(*bytes)) : Value(); }

Value failure_value(GcFailure failure) {
  constexpr auto names = std::to_array<std::string_view>({"", "evacuation", "promotion", "concurrent mode"});
  return null_if_empty(names.at(static_cast<size_t>(failure)));
}

template <class Item>
struct ReportRow {
  const VmReport* report;
  const Item* item;

  const Item* operator->() const { return item; }
  static Value kind(const ReportRow& row) { return name_of(row.report->kind); }
  static Value path(const ReportRow& row) { return row.report->origin.path; }
  static Value line(const ReportRow& row) { return null_if_zero(row->line); }
};

template <class Item, std::vector<Item> VmReport::*Items>
bool report_rows(Scan& scan, std::vector<ReportRow<Item>>& rows) {
  for (const VmReport* report : scan.facts().process().vm_reports) {
    for (const Item& item : report->*Items) rows.push_back({report, &item});
  }
  return false;
}

bool flag_rows(Scan& scan, std::vector<const VmFlags::value_type*>& rows) {
  for (const auto& flag : scan.facts().memory().timeline.flags) rows.push_back(&flag);
  return false;
}

struct ReadingRow {
  const WatchedRun* run;
  const WatchSample* sample;
  const MeasureInfo* info;
};

bool reading_rows(Scan& scan, std::vector<ReadingRow>& rows) {
  const WatchedRun* run = scan.facts().process().watched;
  if (run == nullptr) return false;
  for (const WatchSample& sample : run->samples) {
    for (const MeasureInfo& info : all_measures()) {
      if (sample[info.measure]) rows.push_back({run, &sample, &info});
    }
  }
  return false;
}

void add_log_tables(Tables& tables) {
  using enum ColumnType;
  using EventRow = LogRow<GcEvent>;
  TableOf<EventRow>::add(
      tables, {"gc_events", "A pause or a concurrent cycle, once, from any log or recording.", 1e5},
      log_rows<GcEvent, &GcTimeline::events>,
      {{"time", timestamp, "of its start", EventRow::time},
       {"uptime_seconds", real, "at its start", EventRow::uptime},
       {"kind", text, "such as `young` or `full`", [](auto& row) -> Value { return name_of(row->kind); }},
       {"cause", text, "as the log has it", [](auto& row) -> Value { return row->cause; }},
       {"pause_seconds", real, "NULL for a concurrent cycle",
        [](auto& row) { return row->is_pause() ? Value(row->pause_seconds) : Value(); }},
       {"before_bytes", integer, "the heap in use before", [](auto& row) { return bytes_value(row->before); }},
       {"after_bytes", integer, "the heap in use after", [](auto& row) { return bytes_value(row->after); }},
       {"capacity_bytes", integer, "the heap's size", [](auto& row) { return bytes_value(row->capacity); }},
       {"promoted_bytes", integer, "the old generation's growth", [](auto& row) { return bytes_value(row->promoted); }},
       {"metaspace_bytes", integer, "in use after", [](auto& row) { return bytes_value(row->metaspace); }},
       {"user_seconds", real, "CPU time", [](auto& row) -> Value { return row->user_seconds; }},
       {"system_seconds", real, "CPU time in the kernel", [](auto& row) -> Value { return row->system_seconds; }},
       {"failure", text, "`evacuation`, `promotion` or `concurrent mode`",
        [](auto& row) { return failure_value(row->failure); }},
       {"path", text, "the file", EventRow::path},
       {"line", integer, "in that file", EventRow::line}});
  using StopRow = LogRow<Safepoint>;
  TableOf<StopRow>::add(
      tables, {"safepoints", "A stop of all Java threads.", 1e5}, log_rows<Safepoint, &GcTimeline::safepoints>,
      {{"time", timestamp, "of its start", StopRow::time},
       {"uptime_seconds", real, "at its start", StopRow::uptime},
       {"operation", text, "what it was for",
        [](auto& row) -> Value { return row.timeline().operation_of(row.logged); }},
       {"total_seconds", real, "the whole stop", [](auto& row) -> Value { return row->total_seconds; }},
       {"reaching_seconds", real, "the part spent waiting for threads to stop",
        [](auto& row) -> Value { return row->reaching_seconds; }},
       {"path", text, "the file", StopRow::path},
       {"line", integer, "in that file", StopRow::line}});
}

}  // namespace

void add_memory_tables(Tables& tables) {
  using enum ColumnType;
  add_log_tables(tables);
  using CounterRow = ReportRow<GcCounters>;
  TableOf<CounterRow>::add(
      tables, {"gc_counters", "The JVM's totals since its start, from `jstat` or its counter file.", 1e3},
      report_rows<GcCounters, &VmReport::counters>,
      {{"uptime_seconds", real, "when they were read", [](auto& row) { return seconds_value(row->uptime_seconds); }},
       {"pauses", integer, "of any kind", [](auto& row) -> Value { return row->pauses; }},
       {"full_gcs", integer, "full collections", [](auto& row) -> Value { return row->full_gcs; }},
       {"pause_seconds", real, "in all pauses", [](auto& row) { return seconds_value(row->pause_seconds); }},
       {"full_seconds", real, "in full collections", [](auto& row) { return seconds_value(row->full_seconds); }},
       {"old_share", real, "of the old generation that is in use", [](auto& row) -> Value { return row->old_share; }},
       {"safepoints", integer, "of any kind", [](auto& row) -> Value { return row->safepoints; }},
       {"path", text, "the file", CounterRow::path},
       {"line", integer, "in that file", CounterRow::line}});
  using ClassRow = ReportRow<ClassCount>;
  TableOf<ClassRow>::add(tables, {"histograms", "A class in a table that `jcmd` or `jmap` printed.", 1e4},
                         report_rows<ClassCount, &VmReport::classes>,
                         {{"kind", text, "`histogram`, `finalizer-info` or `classloader-stats`", ClassRow::kind},
                          {"class", text, "as in Java source", [](auto& row) -> Value { return row->name; }},
                          {"instances", integer, "live, to be finalized, or acting as loaders",
                           [](auto& row) -> Value { return row->instances; }},
                          {"bytes", integer, "what they take", [](auto& row) { return null_if_zero(row->bytes); }},
                          {"path", text, "the file", ClassRow::path},
                          {"first_line", integer, "of the table, for a file with several",
                           [](auto& row) { return null_if_zero(row.report->line); }},
                          {"line", integer, "of the class", ClassRow::line}});
  TableOf<const VmFlags::value_type*>::add(
      tables, {"flags", "A `-XX` flag that is a switch or a number. Those with text can hold secrets."}, flag_rows,
      {{"name", text, "`MaxHeapSize`", [](auto& row) -> Value { return row->first; }},
       {"value", real, "1 or 0 for a switch", [](auto& row) -> Value { return row->second; }}});
  TableOf<ReadingRow>::add(
      tables, {"history", "A figure that `culprit watch` read. Older rows stand for longer stretches.", 1e4},
      reading_rows,
      {{"time", timestamp, "at the start of the stretch",
        [](auto& row) -> Value { return row.run->start_time.plus(row.sample->seconds.low); }},
       {"uptime_seconds", real, "at that time", [](auto& row) { return seconds_value(row.sample->seconds.low); }},
       {"seconds", real, "the length of the stretch",
        [](auto& row) { return seconds_value(row.sample->seconds.high - row.sample->seconds.low); }},
       {"measure", text, "such as `threads` or `resident_bytes`", [](auto& row) -> Value { return row.info->key; }},
       {"low", real, "its least", [](auto& row) -> Value { return (*row.sample)[row.info->measure].low; }},
       {"high", real, "its most", [](auto& row) -> Value { return (*row.sample)[row.info->measure].high; }}});
}

}  // namespace culprit
