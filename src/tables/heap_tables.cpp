// The reachable objects of heap dumps.
#include "analysis/heap/elements.h"
#include "analysis/heap/links.h"
#include "base/scan.h"
#include "tables/definition.h"

namespace culprit {
namespace {

// An object, perhaps with another that leads to it.
struct ObjectRow {
  HeapSource* heap;
  ObjectId object = no_object;
  ObjectId from = no_object;
  uint32_t place = 0;  // among the references of `from`; or a type, or a position
  ObjectId key = no_object;

  [[nodiscard]] size_t identity() const { return absl::HashOf(heap, object, from, place); }
  [[nodiscard]] const HeapGraph& graph() const { return heap->graph; }
  [[nodiscard]] Value class_of(ObjectId of) const {
    return of != no_object && of != graph().root() ? Value(graph().type_of(of).name) : Value();
  }

  static Value heap_number(const ObjectRow& row) { return row.heap->number; }
  static Value own_address(const ObjectRow& row) { return row.heap->address_of(row.object); }
  static Value own_class(const ObjectRow& row) { return row.class_of(row.object); }
  static Value from_address(const ObjectRow& row) { return row.heap->address_of(row.from); }
  static Value from_class(const ObjectRow& row) { return row.class_of(row.from); }
  static Value bytes(const ObjectRow& row) { return row.graph().shallow_bytes(row.object); }
  static Value retained(const ObjectRow& row) { return row.heap->dump.tree.retained_bytes(row.object); }
};
using ObjectRows = std::vector<ObjectRow>;

template <bool (*Fill)(Scan&, HeapSource&, ObjectRows&)>
bool in_each_heap(Scan& scan, ObjectRows& rows) {
  const std::vector<HeapSource*>& heaps = scan.source().heaps;
  if (heaps.empty()) return false;
  HeapSource& heap = *heaps[scan.part];
  const auto wanted = scan.lookup.number("heap");
  if ((!wanted || wanted == static_cast<double>(heap.number)) && Fill(scan, heap, rows)) return true;
  scan.position = 0;
  return ++scan.part < heaps.size();
}

// The object that the lookup gives for a column; `no_object` if the heap has none there.
std::optional<ObjectId> wanted_object(const Scan& scan, HeapSource& heap, std::string_view column) {
  const auto wanted = scan.lookup.text(column);
  return wanted ? std::optional(heap.find(*wanted)) : std::nullopt;
}

// Goes on through the objects, up to and with `last`, until there are enough rows.
template <class Add>
bool add_for_next_objects(Scan& scan, const HeapSource& heap, ObjectId last, const ObjectRows& rows, Add add) {
  while (scan.position < last && rows.size() < block_rows) {
    if (const auto object = static_cast<ObjectId>(++scan.position); heap.dump.tree.is_reachable(object)) add(object);
  }
  return scan.position < last;
}

bool heap_rows(Scan& /*scan*/, HeapSource& heap, ObjectRows& rows) {
  rows.push_back({&heap});
  return false;
}

bool class_rows(Scan& /*scan*/, HeapSource& heap, ObjectRows& rows) {
  for (TypeId type = 0; type < heap.graph.types.size(); ++type) {
    // Class objects have a type of their own, which counts with `java.lang.Class`.
    const bool is_counted_elsewhere = type == class_type && heap.graph.types[type].super != unknown_type;
    const ObjectId class_object = heap.graph.layouts[type].class_object;
    const bool is_loaded = class_object != no_object && heap.dump.tree.is_reachable(class_object);
    if (!is_counted_elsewhere && (is_loaded || heap.dump.tree.census()[type].instances > 0))
      rows.push_back({&heap, class_object, no_object, type});
  }
  return false;
}

TypeCensus census_of(const ObjectRow& row) {
  TypeCensus census = row.heap->dump.tree.census()[row.place];
  if (row.place != unknown_type && row.place == row.graph().types[class_type].super)
    census.add(row.heap->dump.tree.census()[class_type]);
  return census;
}

bool object_rows(Scan& scan, HeapSource& heap, ObjectRows& rows) {
  const auto class_name = scan.lookup.text("class");
  const auto super = scan.lookup.text("instance_of");
  const auto is_wanted = [&](TypeId type) {
    return (!class_name || heap.graph.types[type].name.view() == class_name) &&
           (!super || heap.graph.extends(type, *super));
  };
  if (const auto object = wanted_object(scan, heap, "address")) {
    if (object != no_object && object != heap.graph.root() && is_wanted(heap.graph.object_types[*object]))
      rows.push_back({&heap, *object});
    return false;
  }
  if (!class_name && !super && scan.lookup.class_order == 0) {
    return add_for_next_objects(scan, heap, heap.graph.root() - 1, rows, [&](ObjectId object) {
      rows.push_back({&heap, object});
    });
  }
  const bool is_descending = scan.lookup.class_order < 0;
  const size_t total = heap.class_runs().empty() ? 0 : heap.class_runs().back().end;
  while (scan.position < total && rows.empty()) {
    const size_t at = is_descending ? total - 1 - scan.position : scan.position;
    const HeapSource::ClassRun& run = *std::ranges::upper_bound(heap.class_runs(), at, {}, &HeapSource::ClassRun::end);
    size_t count = is_descending ? at + 1 - run.begin : run.end - at;
    if (is_wanted(run.type)) {
      count = std::min(count, block_rows);
      for (const ObjectId object : heap.by_class().subspan(is_descending ? at + 1 - count : at, count))
        rows.push_back({&heap, object});
    }
    scan.position += count;
  }
  return scan.position < total;
}

Value length_value(const ObjectRow& row) {
  const Shape shape = row.graph().layout_of(row.object).shape;
  return shape == Shape::object_array || shape == Shape::primitive_array ? Value(row.graph().length_of(row.object))
                                                                         : Value();
}

bool reference_rows(Scan& scan, HeapSource& heap, ObjectRows& rows) {
  const auto source = wanted_object(scan, heap, "source");
  const auto target = wanted_object(scan, heap, "target");
  if (source == no_object || target == no_object) return false;
  const auto add = [&](ObjectId from) {
    const std::span<const ObjectId> targets = heap.graph.references(from);
    for (uint32_t place = 0; place < targets.size(); ++place) {
      if (target ? targets[place] == target : targets[place] != no_object)
        rows.push_back({&heap, targets[place], from, place});
    }
  };
  if (!source && !target) return add_for_next_objects(scan, heap, heap.graph.root(), rows, add);
  for (const ObjectId from : source ? std::vector{*source} : heap.referrers_of(*target)) add(from);
  return false;
}

// The kind of a reference, and the field that it is in.
std::pair<std::string_view, Symbol> link_of(const ObjectRow& row) {
  if (row.from == row.graph().root()) return {"root", {}};
  const TypeLayout& layout = row.graph().layout_of(row.from);
  if (layout.shape == Shape::object_array) return {"element", {}};
  if (const HeapType* shown = row.graph().class_shown_by(row.from)) {
    uint32_t place = 2;
    for (const Field& field : shown->statics) {
      if (field.kind == ValueKind::reference && place++ == row.place) return {"static", field.name};
    }
    return {row.place == 0 ? "superclass" : "loader", {}};
  }
  if (row.place >= layout.slots) return {"local", {}};
  return {"field", row.heap->slot_names(row.graph().object_types[row.from])[row.place]};
}

bool dominator_rows(Scan& scan, HeapSource& heap, ObjectRows& rows) {
  const auto add = [&](ObjectId parent) {
    heap.dump.tree.for_each_child(heap.graph, parent, [&](ObjectId child) { rows.push_back({&heap, child, parent}); });
  };
  if (const auto child = wanted_object(scan, heap, "address")) {
    if (child != no_object && child != heap.graph.root()) rows.push_back({&heap, *child, heap.dominator_of(*child)});
    return false;
  }
  const auto parent = wanted_object(scan, heap, "dominator");
  if (!parent) return add_for_next_objects(scan, heap, heap.graph.root(), rows, add);
  if (parent != no_object) add(*parent);
  return false;
}

bool element_rows(Scan& scan, HeapSource& heap, ObjectRows& rows) {
  const ObjectId collection = wanted_object(scan, heap, "collection").value_or(no_object);
  if (collection == no_object || collection == heap.graph.root()) return false;
  for (const Element& element : first_elements(heap.dump, collection, SIZE_MAX)) {
    rows.push_back(
        {&heap, element.value, collection, static_cast<uint32_t>(rows.size() + 1), element.key.value_or(no_object)});
  }
  return false;
}

using HeapTable = TableOf<ObjectRow>;
constexpr HeapTable::Column heap_column{"heap", ColumnType::integer, "see `heaps`", ObjectRow::heap_number,
                                        Role::scope};
constexpr HeapTable::Column bytes_column{"bytes", ColumnType::integer, "its own size", ObjectRow::bytes};
constexpr HeapTable::Column retained_column{"retained_bytes", ColumnType::integer, "all that would be freed with it",
                                            ObjectRow::retained};

}  // namespace

void add_heap_tables(Tables& tables) {
  using enum ColumnType;
  HeapTable::add(
      tables, {"heaps", "A heap dump. It and the tables below count only what is reachable.", 1},
      in_each_heap<heap_rows>,
      {{"heap", integer, "from 1 over all processes, in time order within each", ObjectRow::heap_number},
       {"time", timestamp, "when it was taken", [](auto& row) -> Value { return row.heap->dump.time; }},
       {"objects", integer, "how many", [](auto& row) -> Value { return row.heap->dump.tree.reachable_objects(); }},
       {"bytes", integer, "their size", [](auto& row) -> Value { return row.heap->dump.live_bytes(); }},
       {"is_whole", boolean, "it is not cut short", [](auto& row) -> Value { return row.heap->dump.is_whole; }},
       {"path", text, "the file", [](auto& row) -> Value { return row.heap->dump.origin.path; }}});
  HeapTable::add(
      tables, {"heap_classes", "A class, once for each loader that defined it.", 1e4}, in_each_heap<class_rows>,
      {heap_column,
       {"class", text, "as in Java source", [](auto& row) -> Value { return row.graph().types[row.place].name; }},
       {"address", address, "of the class object, which has the static fields", ObjectRow::own_address},
       {"superclass", text, "its name",
        [](auto& row) {
          const TypeId super = row.graph().types[row.place].super;
          return super != unknown_type ? Value(row.graph().types[super].name) : Value();
        }},
       {"loader", address, "NULL for the boot loader",
        [](auto& row) { return row.heap->address_of(row.graph().types[row.place].loader); }},
       {"instances", integer, "without those of subclasses",
        [](auto& row) -> Value { return census_of(row).instances; }},
       {"bytes", integer, "their own sizes", [](auto& row) -> Value { return census_of(row).bytes; }}});
  HeapTable::add(tables, {"heap_objects", "An object.", 1e7, true}, in_each_heap<object_rows>,
                 {heap_column,
                  {"address", address, "`0x7ff0a1230`", ObjectRow::own_address, Role::key},
                  {"class", text, "as in Java source: `byte[]`", ObjectRow::own_class, Role::partition},
                  bytes_column,
                  retained_column,
                  {"length", integer, "of an array", length_value},
                  {"instance_of", text, "only this class and its subclasses", nullptr, Role::argument}});
  HeapTable::add(
      tables,
      {"heap_references", "A reference that is not null. That of an object to its class is left out.", 2e7, true},
      in_each_heap<reference_rows>,
      {heap_column,
       {"source", address, "the object that has it; `root` for a GC root", ObjectRow::from_address, Role::key},
       {"source_class", text, "that object's class", ObjectRow::from_class},
       {"kind", text, "`field`, `static`, `element`, `local`, `root`, `superclass` or `loader`",
        [](auto& row) -> Value { return link_of(row).first; }},
       {"field", text, "the name of a field", [](auto& row) -> Value { return link_of(row).second; }},
       {"target", address, "the object that it leads to", ObjectRow::own_address, Role::key},
       {"target_class", text, "that object's class", ObjectRow::own_class}});
  HeapTable::add(tables, {"heap_dominators", "An object, with the nearest one that alone keeps it alive.", 1e7, true},
                 in_each_heap<dominator_rows>,
                 {heap_column,
                  {"dominator", address, "`root` at the top of the tree", ObjectRow::from_address, Role::key},
                  {"dominator_class", text, "the dominator's class", ObjectRow::from_class},
                  {"address", address, "the object", ObjectRow::own_address, Role::key},
                  {"class", text, "its class", ObjectRow::own_class},
                  bytes_column,
                  retained_column});
  HeapTable::add(tables,
                 {"heap_elements", "What a collection, map, array of objects or `ThreadLocal` holds.", 100, true, true},
                 in_each_heap<element_rows>,
                 {heap_column,
                  {"position", integer, "from 1; nulls take none", [](auto& row) -> Value { return row.place; }},
                  {"key", address, "in a map; the thread, for a `ThreadLocal`",
                   [](auto& row) { return row.heap->address_of(row.key); }},
                  {"value", address, "the element", ObjectRow::own_address},
                  {"class", text, "its class", ObjectRow::own_class},
                  {"collection", address, "the collection", nullptr, Role::argument}});
}

}  // namespace culprit
