#include "analysis/heap/contents.h"

#include "analysis/heap/links.h"
#include "base/scan.h"

namespace culprit {

Containers::Containers(const HeapDump& dump) : dump_(dump), is_container_(dump.graph.types.size()) {
  for (TypeId type = 0; type < is_container_.size(); ++type)
    is_container_[type] = dump.tree.census()[type].instances > 0 && is_container(dump.graph, type) ? 1 : 0;
}

std::vector<ElementCount> Containers::count_elements(std::vector<ObjectId> objects) const {
  const HeapGraph& graph = dump_.graph;
  std::vector<ElementCount> counts(graph.types.size());
  while (!objects.empty()) {
    const ObjectId object = objects.back();
    objects.pop_back();
    const TypeId type = graph.object_types[object];
    const bool holds_elements = is_container_[type] != 0 || graph.layouts[type].shape == Shape::thread;
    uint64_t bytes = dump_.tree.retained_bytes(object);
    // Elements may be linked to each other.
    dump_.tree.for_each_child(graph, object, [&](ObjectId child) {
      if (!holds_elements && graph.object_types[child] != type) return;
      objects.push_back(child);
      bytes -= dump_.tree.retained_bytes(child);
    });
    if (!holds_elements) counts[type] = {type, counts[type].count + 1, counts[type].bytes + bytes};
  }
  std::erase_if(counts, [](const ElementCount& elements) { return elements.count == 0; });
  std::ranges::stable_sort(counts, std::greater(), &ElementCount::bytes);
  return counts;
}

std::vector<ObjectId> Containers::first_elements(ObjectId collection, size_t most) const {
  const HeapGraph& graph = dump_.graph;
  std::vector<ObjectId> elements;
  HashSet<ObjectId> seen{no_object, collection};
  std::vector<ObjectId> parts{collection};
  const bool is_array = graph.layout_of(collection).shape == Shape::object_array;
  while (!parts.empty() && elements.size() < most) {
    const ObjectId part = parts.back();
    parts.pop_back();
    const size_t earlier_parts = parts.size();
    // Some JDKs list a class's fields backwards.
    std::vector<ObjectId> targets(graph.references(part).begin(), graph.references(part).end());
    if (const ObjectId key = graph.follow(part, "key"))
      std::iter_swap(targets.begin(), std::ranges::find(targets, key));
    for (const ObjectId target : targets) {
      // A collection within a collection is an element; nodes, tables and the map behind a set are parts.
      const std::string_view name = graph.type_of(target).name.view();
      const bool is_part =
          !is_array && has(target) && (part == collection || contains(name, "$") || name.ends_with("[]"));
      if (target == no_object || name == "java.lang.Object" || (is_part && !seen.insert(target).second)) continue;
      if (is_part || elements.size() < most) (is_part ? parts : elements).push_back(target);
    }
    std::reverse(parts.begin() + static_cast<std::ptrdiff_t>(earlier_parts), parts.end());
  }
  return elements;
}

}  // namespace culprit
