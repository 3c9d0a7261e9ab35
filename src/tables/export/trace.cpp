#include "tables/export/trace.h"

#include <fmt/core.h>

#include "analysis/jfr/recording_facts.h"
#include "tables/row_text.h"
#include "view/page/page_clock.h"
#include "view/page/page_parts.h"

namespace culprit {
namespace {

class TraceWriter {
 public:
  TraceWriter(ExportFolder::File file, const ProcessSource& source, const Errand& errand, double from)
      : file_(std::move(file)), errand_(errand), pid_(source.report->pid.value_or(1)), from_(std::min(from, 0.0)) {
    file_.text = fmt::format(R"({{"traceEvents":[{}{{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                             '\n', pid_, as_json(source.report->label));
  }

  struct Track {
    size_t id = 0;
    int64_t end = 0;
  };

  Track add_track(std::string_view name) {
    // The thread that has the id of its process would be shown as the main one.
    last_track_ += last_track_ + 1 == pid_ ? 2 : 1;
    add("M", "thread_name", fmt::format(R"("tid":{},"args":{{"name":{}}})", last_track_, as_json(name)));
    return {last_track_};
  }

  // Slices of a track may not overlap, which rounding in a log would have them do.
  void add_slice(Track& track, std::string_view name, std::optional<double> x, double seconds,
                 const std::string& args) {
    if (!x) return;
    const int64_t start = std::max(micros_at(*x), track.end);
    track.end = std::max(micros_at(*x + seconds), start);
    add("X", name, fmt::format(R"("tid":{},"ts":{},"dur":{},"args":{{{}}})", track.id, start, track.end - start, args));
  }

  void add_mark(const Track& track, std::string_view name, double x, const std::string& args) {
    add("i", name, fmt::format(R"("s":"t","tid":{},"ts":{},"args":{{{}}})", track.id, micros_at(x), args));
  }

  void add_reading(std::string_view name, std::string_view series, double x, double y) {
    add("C", name, fmt::format(R"("ts":{},"args":{{{}:{}}})", micros_at(x), as_json(series), as_json(y)));
  }

  void finish(std::optional<double> epoch) {
    const Value zero = epoch ? Value(Timestamp{*epoch + from_}) : Value();
    file_.text += fmt::format("\n],\"otherData\":{{\"time_zero\":{}}}}}\n", as_json(zero));
    file_.write();
  }

 private:
  [[nodiscard]] int64_t micros_at(double x) const { return std::llround(std::clamp(1e6 * (x - from_), 0.0, 9e15)); }

  void add(std::string_view phase, std::string_view name, std::string_view members) {
    errand_.check();
    file_.text += fmt::format(",\n{{\"ph\":\"{}\",\"pid\":{},\"name\":{},{}}}", phase, pid_, as_json(name), members);
    file_.write_if_full();
  }

  ExportFolder::File file_;
  const Errand& errand_;
  size_t pid_;
  double from_;
  size_t last_track_ = 0;
};

template <class Entry>
std::vector<Logged<Entry>> by_start(std::vector<Logged<Entry>> entries) {
  std::ranges::stable_sort(entries, {}, [](const Logged<Entry>& entry) { return entry->start_seconds; });
  return entries;
}

void trace_log(const GcTimeline& log, const PageClock& clock, TraceWriter& trace) {
  std::optional<TraceWriter::Track> track;
  for (const LoggedEvent& event : by_start(log.events)) {
    if (!event->is_pause()) continue;
    if (!track) track = trace.add_track("GC pauses");
    trace.add_slice(*track, name_of(event->kind), clock.of_logged(event->start_seconds, 0), event->pause_seconds,
                    fmt::format(R"("cause":{},"line":{})", as_json(event->cause), as_json(null_if_zero(event->line))));
  }
  if (log.safepoints.empty()) return;
  TraceWriter::Track stops = trace.add_track("Safepoints");
  for (const LoggedSafepoint& safepoint : by_start(log.safepoints)) {
    const Symbol operation = log.operation_of(safepoint);
    trace.add_slice(stops, operation.empty() ? "safepoint" : operation.view(),
                    clock.of_logged(safepoint->start_seconds, 0), safepoint->total_seconds,
                    R"("reaching_seconds":)" + as_json(safepoint->reaching_seconds));
  }
}

void trace_waits(const Facts& facts, const PageClock& clock, TraceWriter& trace) {
  // A thread can be pinned while it waits, so pins have tracks of their own.
  HashMap<std::pair<RecordedThread, bool>, TraceWriter::Track> tracks;
  const RecordingFacts recording(facts.process());
  for (const TimedEvent* wait : recording.rows(&RecordingPart::waits)) {
    const bool is_pin = wait->kind == EventKind::pin;
    const auto [entry, is_new] = tracks.try_emplace({wait->thread, is_pin});
    if (is_new) {
      entry->second =
          trace.add_track(fmt::format("{} #{}{}", wait->thread.name.view(), wait->thread.id, is_pin ? ", pinned" : ""));
    }
    const Frame* site = frame_at(*wait->stack, site_in(*wait->stack, facts.activities()));
    trace.add_slice(entry->second, name_of(wait->kind), clock.of_wall_time(wait->time), wait->seconds,
                    fmt::format(R"("subject":{},"site":{})", as_json(wait->subject),
                                as_json(site != nullptr ? Value(site->text()) : Value())));
  }
}

}  // namespace

std::optional<std::string> write_trace(const ProcessSource& source, const Errand& errand, ExportFolder& folder) {
  const Facts& facts = *source.facts;
  const std::optional<Timeline> timeline = timeline_of(facts);
  if (!timeline || timeline->is_ordinal) return std::nullopt;
  const std::string name = fmt::format("traces/{}.json", source.report->id);
  TraceWriter trace(folder.create(name), source, errand, timeline->from);
  const PageClock clock(facts);
  if (!timeline->dumps.empty()) {
    const TraceWriter::Track dumps = trace.add_track("Dumps");
    for (const auto& [x, label] : timeline->dumps) trace.add_mark(dumps, label, x, "");
  }
  trace_log(facts.memory().timeline, clock, trace);
  trace_waits(facts, clock, trace);
  for (const Lane& lane : timeline->lanes) {
    for (const Trace& line : lane.traces) {
      for (size_t point = 0; !line.is_spikes && point < line.x.size(); ++point)
        trace.add_reading(lane.title + ':', line.name, line.x[point], line.y[point]);
    }
  }
  trace.finish(timeline->epoch);
  return name;
}

}  // namespace culprit
