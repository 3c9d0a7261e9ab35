#include "view/object_tables.h"

#include <fmt/core.h>

#include "analysis/heap/elements.h"
#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "heap/root_paths.h"

namespace culprit {
namespace {

// An enum's constant, by the static field that refers to it.
Cell constant_cell(const HeapGraph& graph, ObjectId object) {
  for (TypeId type = graph.object_types[object]; type != unknown_type; type = graph.types[type].super) {
    for (const Field& field : graph.types[type].statics) {
      if (field.kind == ValueKind::reference && field.value == object) return field.name.str();
    }
  }
  return {};
}

// The text of a string, the number in a box, or the name of a constant or thread; nothing for other objects.
Cell value_cell(const HeapDump& dump, const ObjectContents& contents, ObjectId object) {
  const HeapGraph& graph = dump.graph;
  constexpr size_t longest_value = 200;
  if (const auto text = contents.text(object)) return '"' + shortened(*text, longest_value) + '"';
  if (const auto thread = dump.thread_index(object)) return thread_label(dump.threads.threads[*thread]);
  if (graph.extends(graph.object_types[object], "java.lang.Enum")) return constant_cell(graph, object);
  const HeapType& type = graph.type_of(object);
  const bool is_box = type.name.view().starts_with("java.lang.") && type.fields.size() == 1 &&
                      type.fields[0].name.view() == "value" && type.fields[0].kind != ValueKind::reference;
  const auto bits = is_box ? contents.bits(object, 0, type.fields[0].kind) : std::nullopt;
  return bits ? Cell(format_value(*bits, type.fields[0].kind)) : Cell();
}

void add_value_columns(Table& table) {
  table.columns.insert(table.columns.end(), {{"class", "class", Unit::name},
                                             {"address", "address"},
                                             {"retained_bytes", "retained", Unit::bytes},
                                             {"value", "value", Unit::name}});
}

std::vector<Cell> value_row(Cell label, ObjectId object, const ObjectContents& contents, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  if (object == no_object) return {std::move(label), {}, {}, {}, "null"};
  return {std::move(label), describe_object(graph, object), address_text(graph, object), input.retained(object),
          value_cell(input.dump, contents, object)};
}

std::vector<Cell> primitive_row(Cell label, std::optional<uint64_t> bits, ValueKind kind) {
  return {std::move(label), {}, {}, {}, bits ? Cell(format_value(*bits, kind)) : Cell()};
}

// Its value, or else what `--object` needs to show more.
Cell key_cell(const HeapDump& dump, const ObjectContents& contents, ObjectId key) {
  const Cell value = key != no_object ? value_cell(dump, contents, key) : Cell("null");
  return value != Cell() ? value
                         : fmt::format("{} {}", describe_object(dump.graph, key), address_text(dump.graph, key));
}

}  // namespace

ObjectId object_named(const HeapDump& dump, std::string_view text) {
  const HeapGraph& graph = dump.graph;
  ObjectId object = text.starts_with("0x") ? graph.addresses->find(leading_integer(text).value_or(0)) : no_object;
  const std::string_view class_name = before_last(text, '.');
  for (const HeapType& type : graph.types) {
    const bool is_meant = type.name.view() == class_name || simple_class_name(type.name.view()) == class_name ||
                          after_last(type.name.view(), '$') == class_name;
    if (is_meant && object == no_object) object = graph.static_value(type.name.view(), after_last(text, '.'));
  }
  if (object == no_object)
    throw UsageError(
        fmt::format("{} has no object `{}`; give an address from a table, or a static field that refers to an object",
                    dump.origin.path.view(), text));
  return object;
}

Table table_of_objects(const HeapDump& dump, const std::vector<ObjectId>& objects) {
  Table table{.section = "heap", .key = "objects"};
  add_value_columns(table);
  const ObjectContents contents = dump.read(objects);
  for (const ObjectId object : objects) {
    std::vector<Cell>& row = table.rows.emplace_back(value_row({}, object, contents, {dump, {}}));
    row.erase(row.begin());
  }
  return table;
}

void fill_object(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  const ObjectId object = input.object;
  const Shape shape = graph.layout_of(object).shape;
  table.layout = Layout::record;
  table.columns = {{"class", "class", Unit::name},    {"address", "address"},
                   {"bytes", "size", Unit::bytes},    {"retained_bytes", "retained", Unit::bytes},
                   {"length", "length", Unit::count}, {"value", "value", Unit::name}};
  table.rows.push_back(
      {describe_object(graph, object), address_text(graph, object), count_cell(graph.shallow_bytes(object)),
       input.dump.tree.is_reachable(object) ? input.retained(object) : Cell(),
       shape == Shape::object_array || shape == Shape::primitive_array ? count_cell(graph.length_of(object)) : Cell(),
       value_cell(input.dump, input.dump.read({object}), object)});
}

void fill_fields(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"field", "field", Unit::name}};
  add_value_columns(table);
  if (graph.layout_of(input.object).shape == Shape::object_array) return;
  const std::span<const ObjectId> targets = graph.references(input.object);
  std::vector<ObjectId> wanted(targets.begin(), targets.end());
  wanted.push_back(input.object);
  const ObjectContents contents = input.dump.read(std::move(wanted));
  if (const HeapType* shown = graph.class_shown_by(input.object)) {
    for (const Field& field : shown->statics) {
      table.rows.push_back(field.kind == ValueKind::reference
                               ? value_row(field.name.str(), static_cast<ObjectId>(field.value), contents, input)
                               : primitive_row(field.name.str(), field.value, field.kind));
    }
    return;
  }
  for (const PlacedField& placed : graph.fields_of(graph.object_types[input.object])) {
    const Field& field = *placed.field;
    const bool is_reference = field.kind == ValueKind::reference && placed.slot < targets.size();
    table.rows.push_back(
        is_reference
            ? value_row(field.name.str(), targets[placed.slot], contents, input)
            : primitive_row(field.name.str(), contents.bits(input.object, placed.offset, field.kind), field.kind));
  }
}

void fill_elements(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"number", "#", Unit::count}};
  add_value_columns(table);
  const size_t most = input.query.choice.most_rows == 0 ? SIZE_MAX : input.query.choice.most_rows;
  if (graph.layout_of(input.object).shape == Shape::primitive_array) {
    const ValueKind kind = graph.type_of(input.object).element;
    const ObjectContents contents = input.dump.read({input.object});
    for (size_t index = 0; index < most && contents.bits(input.object, index * size_of(kind, 0), kind); ++index)
      table.rows.push_back(
          primitive_row(count_cell(index + 1), contents.bits(input.object, index * size_of(kind, 0), kind), kind));
    return;
  }
  const std::vector<Element> elements = first_elements(input.dump, input.object, most);
  std::vector<ObjectId> wanted;
  for (const Element& element : elements) wanted.insert(wanted.end(), {element.value, element.key.value_or(no_object)});
  const ObjectContents contents = input.dump.read(std::move(wanted));
  table.columns.insert(table.columns.begin() + 1, {"key", "key", Unit::name});
  for (const Element& element : elements) {
    std::vector<Cell> row = value_row(count_cell(table.rows.size() + 1), element.value, contents, input);
    row.insert(row.begin() + 1, element.key ? key_cell(input.dump, contents, *element.key) : Cell());
    table.rows.push_back(std::move(row));
  }
}

void fill_referrers(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"through", "through", Unit::name},
                   {"class", "class", Unit::name},
                   {"address", "address"},
                   {"retained_bytes", "retained", Unit::bytes}};
  const Referrers* index = input.query.referrers;
  std::vector<ObjectId> referrers = index != nullptr ? index->of(input.object) : std::vector<ObjectId>();
  for (ObjectId object = 1; index == nullptr && object < graph.root(); ++object) {
    if (input.dump.tree.is_reachable(object) && std::ranges::count(graph.references(object), input.object) > 0)
      referrers.push_back(object);
  }
  input.order_by_size(referrers);
  input.query.choice.fill(table, referrers, [&](ObjectId object) -> std::vector<Cell> {
    return {link_between(input.dump, object, input.object).name, describe_object(graph, object),
            address_text(graph, object), input.retained(object)};
  });
}

void fill_path(Table& table, const HeapInput& input) {
  const HeapGraph& graph = input.dump.graph;
  table.columns = {{"through", "through", Unit::name},
                   {"times", "times", Unit::count},
                   {"class", "to", Unit::name},
                   {"address", "address"},
                   {"retained_bytes", "retained", Unit::bytes}};
  std::optional<RootPaths> own_paths;
  const auto through =
      input.query.follows_weak ? RootPaths::Through::all_references : RootPaths::Through::strong_references;
  RootPaths& paths = input.query.paths != nullptr ? *input.query.paths : own_paths.emplace(graph, through);
  for (const Link& link : links_of(input.dump, paths.path_to(input.object))) {
    table.rows.push_back({link.name, link.repeats > 1 ? count_cell(link.repeats) : Cell(),
                          describe_object(graph, link.object), address_text(graph, link.object),
                          input.retained(link.object)});
  }
  if (table.rows.empty())
    table.rows.push_back(
        {input.dump.tree.is_reachable(input.object)
             ? input.query.paths != nullptr ? "none is strong" : "none is strong; --weak follows the others"
             : "none: it is garbage",
         {},
         {},
         {},
         {}});
}

}  // namespace culprit
