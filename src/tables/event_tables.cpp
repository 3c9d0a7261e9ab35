// The events of flight recordings, which stay in their files. One part at a time is loaded.
#include "base/scan.h"
#include "tables/definition.h"
#include "tables/row_text.h"

namespace culprit {
namespace {

struct OpenPart {
  std::unique_ptr<PartEvents> events;
  const RecordingPart* part;
  Dataset& data;
  std::optional<double> origin;
};

struct RecordedRow {
  const OpenPart* open;
  size_t event;

  PartEvents* operator->() const { return open->events.get(); }
  [[nodiscard]] size_t identity() const { return absl::HashOf(open->part, event); }
};

// In seconds since 1970, and wide enough for the rounding of the cells.
std::optional<TimeRange> wanted_in_recording(const Scan& scan) {
  if (!is_one_of(scan.lookup.range_column, {"time", "uptime_seconds"})) return std::nullopt;
  const double offset = scan.lookup.range_column == "time" ? 0 : scan.source().recording_origin.value_or(0);
  constexpr double margin_seconds = 0.001;
  return TimeRange{scan.lookup.range.from + offset - margin_seconds, scan.lookup.range.to + offset + margin_seconds};
}

void add_part_rows(Scan& scan, PartSource& part, std::vector<RecordedRow>& rows) {
  Symbol type;
  if (const auto wanted = scan.lookup.text("type")) {
    for (const EventTypeCount& count : part.part->types) type = count.type.view() == wanted ? count.type : type;
    if (type.empty()) return;
  }
  const auto range = wanted_in_recording(scan);
  if (range && part.span && (part.span->to < range->from || part.span->from > range->to)) return;
  const auto open = std::make_shared<OpenPart>(OpenPart{part.open(scan.errand.contents == Contents::shown), part.part,
                                                        scan.errand.data, scan.source().recording_origin});
  scan.owner = open;
  PartEvents* events = open->events.get();
  // An event can have begun long before its part did.
  TimeRange span{INFINITY, -INFINITY};
  for (size_t event = 0; event < events->size(); ++event) {
    if (range) {
      const double time = events->time(event);
      span = {std::min(span.from, time), std::max(span.to, time)};
      if (time < range->from || time > range->to) continue;
    }
    if (type.empty() || events->type(event) == type) rows.push_back({open.get(), event});
  }
  if (range) part.span = span;
}

bool recorded_rows(Scan& scan, std::vector<RecordedRow>& rows) {
  std::vector<PartSource>& parts = scan.source().parts;
  if (!parts.empty()) add_part_rows(scan, parts[scan.part++], rows);
  return scan.part < parts.size();
}

Value value_of_field(const ListedEvent::Field& field) {
  if (const auto* whole = std::get_if<int64_t>(&field.value)) return *whole;
  if (const auto* figure = std::get_if<double>(&field.value)) return *figure;
  const auto* words = std::get_if<std::string>(&field.value);
  return words != nullptr ? null_if_empty(*words) : Value();
}

Value fields_value(const RecordedRow& row) {
  std::string object = "{";
  for (const ListedEvent::Field& field : row->listed(row.event).fields) {
    if (is_one_of(field.name.view(), {"startTime", "duration", "eventThread", "sampledThread", "stackTrace"})) continue;
    if (object.size() > 1) object += ',';
    append_json(object, field.name);
    append_json(object += ':', value_of_field(field));
  }
  return std::move(object += '}');
}

}  // namespace

void add_event_tables(Tables& tables) {
  using enum ColumnType;
  TableOf<RecordedRow>::add(
      tables, {"jfr_events", "An event of any type in a flight recording, in no order.", 1e6}, recorded_rows,
      {{"time", timestamp, "of its start", [](auto& row) -> Value { return Timestamp{row->time(row.event)}; }},
       {"uptime_seconds", real, "at its start",
        [](auto& row) {
          const std::optional<double>& origin = row.open->origin;
          return origin ? seconds_value(row->time(row.event) - *origin) : Value();
        }},
       {"type", text, "`jdk.SocketRead`", [](auto& row) -> Value { return row->type(row.event); }, Role::partition},
       {"seconds", real, "NULL for an instant", [](auto& row) -> Value { return row->seconds(row.event); }},
       {"thread_name", text, "of the thread that it is about",
        [](auto& row) -> Value { return row->thread(row.event).name; }},
       {"thread_id", integer, "as `id` in `threads`",
        [](auto& row) { return null_if_zero(row->thread(row.event).id); }},
       {"stack", integer, "see `frames`",
        [](auto& row) -> Value { return row.open->data.id_of(*row->stack(row.event)); }},
       {"fields", json, "all others, with spans in seconds: `fields ->> 'bytesRead'`", fields_value}});
}

}  // namespace culprit
