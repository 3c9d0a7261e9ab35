// The tables about a recording as a whole.
#include "analysis/gc_figures.h"
#include "analysis/thread_names.h"
#include "base/wording.h"
#include "view/jfr_input.h"

namespace culprit {
namespace {

Groups<Symbol, EventTypeCount> counts_by_type(const RecordingFacts& recording) {
  Groups<Symbol, EventTypeCount> types;
  for (const RecordingPart* part : recording.parts) {
    for (const EventTypeCount& more : part->types) {
      EventTypeCount& sum = types[more.type];
      sum = {more.type, sum.count + more.count, sum.bytes + more.bytes};
    }
  }
  return types;
}

Cell mean_load(const RecordingFacts& recording, float MachineLoad::*share) {
  const auto loads = recording.rows(&RecordingPart::machine_loads);
  double sum = 0;
  for (const MachineLoad* load : loads) sum += load->*share;
  return loads.empty() ? Cell() : Cell(sum / static_cast<double>(loads.size()));
}

Cell switched_off(const RecordingFacts& recording) {
  std::vector<std::string> names;
  for (const EventKind kind :
       {EventKind::sample, EventKind::allocation, EventKind::monitor_entry, EventKind::park, EventKind::socket_read,
        EventKind::file_read, EventKind::exception, EventKind::pin, EventKind::thread_start, EventKind::old_object,
        EventKind::safepoint, EventKind::collection, EventKind::thread_dump}) {
    if (recording.is_off(kind)) names.emplace_back(name_of(kind));
  }
  return names.empty() ? Cell() : Cell(joined(names, ", "));
}

// The collections in the same time, from the recording or from a log.
GcFigures gc_figures_within(const JfrInput& input) {
  const GcTimeline& whole = input.facts.memory().timeline;
  const auto origin = whole.clock == LogClock::wall ? 0 : input.recording.start_time;
  if (!origin || whole.events.empty()) return {};
  return figures_of(GcTimeline(input.facts.process(), {input.range.from - *origin, input.range.to - *origin}));
}

struct RecordedFamily {
  Groups<RecordedThread, bool> members;
  uint64_t samples = 0;
  double bytes = 0;
  double blocked_seconds = 0;
  double io_seconds = 0;

  void add(const ThreadTally& tally) {
    const auto& [kind, thread, totals] = tally;
    members[thread] = true;
    samples += kind == EventKind::sample ? totals.count : 0;
    bytes += kind == EventKind::allocation ? totals.bytes : 0;
    blocked_seconds += kind == EventKind::monitor_entry ? totals.seconds : 0;
    io_seconds += kind >= EventKind::socket_read && kind <= EventKind::file_write ? totals.seconds : 0;
  }
  [[nodiscard]] std::tuple<uint64_t, double, double> weight() const {
    return {samples, blocked_seconds + io_seconds, bytes};
  }
  [[nodiscard]] std::string name() const {
    std::vector<std::string_view> names;
    for (const auto& member : members) names.push_back(member.first.name.view());
    const std::string pattern = common_pattern(names);
    return !pattern.empty() ? pattern : members.begin()->first.is_virtual ? "(virtual, unnamed)" : "(unnamed)";
  }
};

}  // namespace

void fill_jfr_summary(Table& table, const JfrInput& input) {
  const RecordingFacts& recording = input.recording;
  table.layout = Layout::record;
  table.columns = {{"from", "from"},
                   {"to", "to"},
                   {"seconds", "recorded", Unit::seconds},
                   {"uptime_seconds", "uptime at the end", Unit::seconds},
                   {"jvm", "JVM", Unit::name},
                   {"chunks", "chunks", Unit::count},
                   {"events", "events", Unit::count},
                   {"processors", "processors", Unit::count},
                   {"process_cpu_share", "CPU, this process", Unit::share},
                   {"machine_cpu_share", "CPU, whole machine", Unit::share},
                   {"first_threads", "threads at first", Unit::count},
                   {"last_threads", "threads at the end", Unit::count},
                   {"allocated_bytes_per_second", "allocation", Unit::bytes_per_second},
                   {"gc_pauses", "GC pauses", Unit::count},
                   {"gc_pause_seconds", "paused", Unit::seconds},
                   {"longest_gc_pause_seconds", "longest pause", Unit::seconds},
                   {"switched_off", "switched off"}};
  uint64_t events = 0;
  for (const auto& entry : counts_by_type(recording)) events += entry.second.count;
  double allocated = 0;
  double seconds = 0;
  double covered = input.range.from;
  for (const RecordingPart* part : recording.parts) {
    for (const ThreadTally& tally : part->thread_tallies)
      allocated += tally.kind == EventKind::allocation ? tally.totals.bytes : 0;
    seconds += std::max(std::min(part->to, input.range.to) - std::max(part->from, covered), 0.0);
    covered = std::max(covered, part->to);
  }
  const auto counts = recording.rows(&RecordingPart::thread_counts);
  const GcFigures gc = gc_figures_within(input);
  table.rows.push_back(
      {format_instant(input.range.from), format_instant(input.range.to), seconds,
       recording.start_time ? Cell(input.range.to - *recording.start_time) : Cell(),
       symbol_cell(input.facts.process().runtime.version), count_cell(recording.parts.size()), count_cell(events),
       recording.processors ? count_cell(*recording.processors) : Cell(),
       mean_load(recording, &MachineLoad::process_share), mean_load(recording, &MachineLoad::total_share),
       counts.empty() ? Cell() : count_cell(counts.front()->count),
       counts.empty() ? Cell() : count_cell(counts.back()->count),
       allocated > 0 && seconds > 0 ? Cell(allocated / seconds) : Cell(), gc.pauses ? count_cell(*gc.pauses) : Cell(),
       optional_cell(gc.pause_seconds), optional_cell(gc.longest_pause_seconds), switched_off(recording)});
}

void fill_event_types(Table& table, const JfrInput& input) {
  table.columns = {
      {"count", "events", Unit::count}, {"bytes", "size", Unit::bytes}, {"type", "type", Unit::name, true}};
  const auto counts = counts_by_type(input.recording);
  std::vector types(counts.begin(), counts.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& entry) { return entry.second.count; });
  input.query.choice.fill(table, types, [](const auto& entry) -> std::vector<Cell> {
    return {count_cell(entry.second.count), count_cell(entry.second.bytes), entry.first.str()};
  });
}

void fill_recorded_threads(Table& table, const JfrInput& input) {
  table.columns = {{"name", "name", Unit::name, true},
                   {"threads", "threads", Unit::count},
                   {"samples", "samples", Unit::count},
                   {"allocated_bytes", "allocated", Unit::bytes},
                   {"blocked_seconds", "blocked", Unit::seconds},
                   {"io_seconds", "in I/O", Unit::seconds}};
  // Someone who asks for certain threads wants to see each.
  const bool is_by_name = !input.query.thread_pattern.empty();
  Groups<std::string, RecordedFamily> families;
  for (const RecordingPart* part : input.recording.parts) {
    for (const ThreadTally& tally : part->thread_tallies)
      families[is_by_name ? tally.thread.name.str() : shape_of(tally.thread.name.view()).family].add(tally);
  }
  std::vector<const RecordedFamily*> busy;
  for (const auto& entry : families) {
    if (entry.second.weight() > RecordedFamily().weight()) busy.push_back(&entry.second);
  }
  std::ranges::stable_sort(busy, std::greater(), &RecordedFamily::weight);
  input.query.choice.fill(table, busy, [](const RecordedFamily* family) -> std::vector<Cell> {
    const auto if_any = [](double figure) { return figure > 0 ? Cell(figure) : Cell(); };
    return {family->name(),
            count_cell(family->members.size()),
            family->samples > 0 ? count_cell(family->samples) : Cell(),
            if_any(family->bytes),
            if_any(family->blocked_seconds),
            if_any(family->io_seconds)};
  });
}

}  // namespace culprit
