// Collections differ in their classes from one JDK to the next, but hardly in the names of their fields.
#include "analysis/heap/elements.h"

#include "analysis/heap/contents.h"
#include "analysis/heap/links.h"
#include "analysis/memory_facts.h"
#include "base/scan.h"

namespace culprit {
namespace {

class ElementWalk {
 public:
  ElementWalk(const HeapDump& dump, ObjectId collection)
      : dump_(dump), graph_(dump.graph), containers_(dump), collection_(collection) {}

  std::vector<Element> first(size_t most) && {
    std::vector<Element> elements;
    HashSet<ObjectId> seen;
    add_part(collection_);
    while (!steps_.empty() && elements.size() < most) {
      const Step step = steps_.back();
      steps_.pop_back();
      const auto earlier = std::ssize(steps_);
      if (!step.is_part) {
        elements.push_back(step.element);
      } else if (seen.insert(step.element.value).second) {
        open(step.element.value);
      }
      std::reverse(steps_.begin() + earlier, steps_.end());
    }
    return elements;
  }

 private:
  struct Step {
    Element element;
    bool is_part = false;  // a node, a table, or the map behind a set
  };

  [[nodiscard]] std::string_view class_of(ObjectId object) const { return graph_.type_of(object).name.view(); }
  [[nodiscard]] bool is_a(ObjectId object, std::string_view class_name) const {
    return graph_.extends(graph_.object_types[object], class_name);
  }

  void add_part(ObjectId object) {
    if (containers_.has(object)) steps_.push_back({{object}, true});
  }
  void add_value(ObjectId object) {
    if (object != no_object) steps_.push_back({{object}});
  }
  void add_entry(ObjectId key, ObjectId value) {
    if (is_set_) return add_value(key);
    // The head of a linked structure has nothing, or a bare `Object`, for its key and value.
    const auto is_filler = [&](ObjectId object) {
      return object == no_object || class_of(object) == "java.lang.Object";
    };
    if (!is_filler(value) || (is_library_ ? !is_filler(key) : key != no_object)) steps_.push_back({{value, key}});
  }

  void open(ObjectId part) {
    if (graph_.layout_of(part).shape == Shape::object_array) return open_array(part);
    is_set_ |= is_a(part, "java.util.AbstractSet") || contains_any(class_of(part), {"KeySet", "SetFromMap"});
    is_map_ |= contains_any(class_of(part), {"Map", "Cache"});
    is_linked_ |= is_a(part, "java.util.LinkedHashMap");
    is_library_ |=
        !is_jdk_class(class_of(part)) && !is_a(part, "java.util.AbstractMap") && !is_a(part, "java.util.ArrayList");
    if (is_a(part, "java.util.EnumMap")) return open_enum_map(part);
    if (is_a(part, "java.util.IdentityHashMap") || class_of(part) == "java.util.ImmutableCollections$MapN")
      return open_flat_map(part);
    open_node(part);
  }

  // A collection within a collection is an element. The JDK keeps nodes only in arrays of their own class.
  void open_array(ObjectId array) {
    const bool may_hold_nodes = array != collection_ && (is_library_ || contains(class_of(array), "$"));
    for (const ObjectId target : graph_.references(array)) {
      const bool is_node =
          may_hold_nodes && containers_.has(target) && contains_any(class_of(target), {"$", "[]", "Node"});
      is_node ? add_part(target) : add_value(target);
    }
  }

  // Keys and values alternate in one table. The graph has no nulls, so a null value would shift the pairs.
  void open_flat_map(ObjectId map) {
    const std::span<const ObjectId> slots = graph_.references(graph_.follow(map, "table"));
    if (slots.size() % 2 != 0 || dump_.read({map}).integer(map, "size") != std::ssize(slots) / 2)
      return add_part(graph_.follow(map, "table"));
    for (size_t slot = 0; slot < slots.size(); slot += 2) add_entry(slots[slot], slots[slot + 1]);
  }

  void open_enum_map(ObjectId map) {
    const ObjectId values = graph_.follow(map, "vals");
    const ObjectContents contents = dump_.read({values});
    size_t offset = 0;
    for (const ObjectId key : graph_.references(graph_.follow(map, "keyUniverse"))) {
      if (const uint64_t address = contents.bits(values, offset, ValueKind::reference).value_or(0))
        add_entry(key, graph_.addresses->find(address));
      offset += graph_.id_bytes;
    }
  }

  // Views, locks, and links that lead back or out of order.
  [[nodiscard]] bool is_aside(const PlacedField& placed, ObjectId target) const {
    const std::string_view name = placed.field->name.view();
    const std::string_view declarer = placed.declarer->name.view();
    return is_one_of(
               name,
               {"parent",       "prev",           "previous",    "before",       "tail",          "last",
                "comparator",   "defaults",       "keySet",      "entrySet",     "descendingMap", "navigableKeySet",
                "counterCells", "readBuffer",     "writeBuffer", "recencyQueue", "accessQueue",   "writeQueue",
                "nextAccess",   "previousAccess", "itrs"}) ||
           (name == "values" && is_jdk_class(declarer)) ||
           (declarer == "java.lang.ref.Reference" && name != "referent") ||
           (declarer.ends_with("SkipListMap$Index") && name != "node") ||
           (is_linked_ && is_one_of(name, {"table", "next", "left", "right"})) ||
           class_of(target).starts_with("java.util.concurrent.locks.") || is_a(target, "java.lang.ref.ReferenceQueue");
  }

  void open_node(ObjectId node) {
    std::optional<ObjectId> key;
    std::optional<ObjectId> value;
    std::vector<ObjectId> onward;
    const std::span<const ObjectId> targets = graph_.references(node);
    for (const PlacedField& placed : graph_.fields_of(graph_.object_types[node])) {
      if (placed.field->kind != ValueKind::reference || is_aside(placed, targets[placed.slot])) continue;
      const std::string_view name = placed.field->name.view();
      const ObjectId target = targets[placed.slot];
      if (is_one_of(name, {"key", "k", "k0", "referent"})) {
        key = target;
      } else if (is_one_of(name, {"value", "val", "v", "v0"})) {
        value = target;
      } else if (name == "valueReference") {
        value = graph_.follow(target, "referent");
      } else if (name == "left") {
        add_part(target);
      } else if (!is_one_of(name, {"item", "element", "e0", "e1"}) &&
                 (containers_.has(target) || is_jdk_class(placed.declarer->name.view()) || !is_library_ || is_map_)) {
        onward.push_back(target);
      } else if (class_of(target) != "java.lang.Object") {
        add_value(target);
      }
    }
    if (key && value) {
      add_entry(*key, *value);
    } else if (!is_set_ && !is_map_) {
      add_value(key.value_or(value.value_or(no_object)));
    }
    for (const ObjectId target : onward) add_part(target);
  }

  const HeapDump& dump_;
  const HeapGraph& graph_;
  Containers containers_;
  ObjectId collection_;
  std::vector<Step> steps_;
  bool is_set_ = false;
  bool is_map_ = false;  // has its contents in entries, and policies and such in other fields
  bool is_linked_ = false;
  bool is_library_ = false;  // its fields may have any name
};

// The values lie in the threads.
std::vector<Element> thread_local_values(const HeapDump& dump, ObjectId variable, size_t most) {
  const HeapGraph& graph = dump.graph;
  std::vector<Element> values;
  for (const ObjectId thread : dump.instances_of("java.lang.Thread")) {
    for (const char* map : {"threadLocals", "inheritableThreadLocals"}) {
      for (const ObjectId entry : graph.references(graph.follow(graph.follow(thread, map), "table"))) {
        if (values.size() < most && graph.follow(entry, "referent") == variable)
          values.push_back({graph.follow(entry, "value"), thread});
      }
    }
  }
  return values;
}

}  // namespace

std::vector<Element> first_elements(const HeapDump& dump, ObjectId collection, size_t most) {
  return dump.graph.extends(dump.graph.object_types[collection], "java.lang.ThreadLocal")
             ? thread_local_values(dump, collection, most)
             : ElementWalk(dump, collection).first(most);
}

}  // namespace culprit
