// Single events, with a column for each field that their type has.
#include "view/jfr_input.h"

namespace culprit {
namespace {

Unit unit_of_field(const ListedEvent::Field& field) {
  using Measure = ListedEvent::Measure;
  if (field.measure == Measure::none)
    return std::holds_alternative<std::string>(field.value) ? Unit::name : Unit::number;
  return field.measure == Measure::seconds ? Unit::seconds
         : field.measure == Measure::bytes ? Unit::bytes
                                           : Unit::share;
}

Cell cell_of_field(const ListedEvent::Field& field) {
  if (const auto* whole = std::get_if<int64_t>(&field.value)) return *whole;
  if (const auto* real = std::get_if<double>(&field.value)) return *real;
  const auto* text = std::get_if<std::string>(&field.value);
  return text != nullptr && !text->empty() ? Cell(*text) : Cell();
}

// The same type can have other fields in another chunk, so columns are found by name.
class EventColumns {
 public:
  explicit EventColumns(Table& table) : table_(table) {}

  void add_row(const ListedEvent& event) {
    std::vector<Cell>& row = table_.rows.emplace_back();
    stacks_.push_back(nullptr);
    for (const ListedEvent::Field& field : event.fields) {
      if (const auto* stack = std::get_if<const Stack*>(&field.value)) {
        stacks_.back() = *stack;
        continue;
      }
      const auto [entry, is_new] = positions_.try_emplace(field.name, table_.columns.size());
      if (is_new) table_.columns.push_back({field.name.view(), field.name.view(), Unit::number});
      if (!std::holds_alternative<std::monostate>(field.value))
        table_.columns[entry->second].unit = unit_of_field(field);
      row.resize(table_.columns.size());
      row[entry->second] = cell_of_field(field);
    }
  }

  // The stack comes last: whole if that is asked for, else as its site.
  void finish(const JfrInput& input) {
    const bool is_whole = input.query.has_stacks;
    table_.columns.push_back(is_whole ? Column{"stackTrace", "stack", Unit::lines}
                                      : Column{"site", "site", Unit::name});
    for (size_t index = 0; index < table_.rows.size(); ++index) {
      table_.rows[index].resize(table_.columns.size());
      const Stack* stack = stacks_[index];
      if (stack == nullptr || stack->frames.empty()) continue;
      std::vector<std::string> lines;
      for (const Frame* frame : stack->frames) lines.push_back(frame->text());
      table_.rows[index].back() = is_whole
                                      ? Cell(std::move(lines))
                                      : Cell(frame_at(*stack, site_in(*stack, input.facts.activities()))->short_text());
    }
  }

 private:
  Table& table_;
  HashMap<Symbol, size_t> positions_;
  std::vector<const Stack*> stacks_;
};

}  // namespace

std::vector<Table> listed_event_tables(const JfrInput& input) {
  std::map<std::string_view, std::vector<const ListedEvent*>> by_type;
  for (const ListedEvent* event : input.recording.rows(&RecordingPart::listed))
    by_type[event->type.view()].push_back(event);
  TextMap<uint64_t> counts;
  for (const RecordingPart* part : input.recording.parts) {
    for (const EventTypeCount& type : part->types) counts[type.type.view()] += type.count;
  }
  std::vector<Table> tables;
  for (auto& [type, events] : by_type) {
    Table& table = tables.emplace_back(Table{"events", type, type});
    if (const size_t most = input.query.choice.most_rows; most > 0 && events.size() > most) events.resize(most);
    EventColumns columns(table);
    for (const ListedEvent* event : events) columns.add_row(*event);
    columns.finish(input);
    table.omitted_rows = counts[type] - events.size();
  }
  return tables;
}

}  // namespace culprit
