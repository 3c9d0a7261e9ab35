#include "analysis/heap/contents.h"

#include "analysis/heap/links.h"

namespace culprit {
namespace {

// Elements lie all over the heap. Each step here waits for the memory once, and not once an object.
[[gnu::always_inline]] inline void fetch_with_children(const HeapGraph& graph, std::span<const ObjectId> objects) {
  constexpr size_t most_children = 8;
  for (const ObjectId object : objects) {
    __builtin_prefetch(&graph.object_types[object]);
    __builtin_prefetch(&graph.links[object]);
  }
  for (const ObjectId object : objects) __builtin_prefetch(graph.edges.data() + graph.links[object]);
  for (const ObjectId object : objects) {
    const std::span<const ObjectId> targets = graph.references(object);
    for (const ObjectId target : targets.first(std::min(targets.size(), most_children)))
      __builtin_prefetch(&graph.object_types[target]);
  }
}

// Cancelled tasks or cleared references hold next to nothing, and are themselves what piles up.
std::vector<ElementCount> with_bare_nodes(const HeapGraph& graph, std::vector<ElementCount> counts,
                                          std::span<const uint64_t> nodes) {
  uint64_t element_bytes = 0;
  for (const ElementCount& count : counts) element_bytes += count.bytes;
  for (TypeId type = 0; type < nodes.size(); ++type) {
    const uint64_t bytes = graph.layouts[type].shape == Shape::instance ? nodes[type] * graph.layouts[type].bytes : 0;
    if (nodes[type] > 1 && bytes > 10 * element_bytes) counts[type] = {type, nodes[type], bytes};
  }
  return counts;
}

}  // namespace

std::vector<ElementCount> largest_first(const HeapGraph& graph, const std::vector<ElementCount>& by_type) {
  Groups<Symbol, ElementCount> by_name;
  for (const ElementCount& elements : by_type) {
    if (elements.count > 0) by_name[graph.types[elements.type].name].add(elements);
  }
  std::vector<ElementCount> counts;
  for (const auto& entry : by_name) counts.push_back(entry.second);
  std::ranges::stable_sort(counts, std::greater(), &ElementCount::bytes);
  return counts;
}

Containers::Containers(const HeapDump& dump) : dump_(dump), is_container_(dump.graph.types.size()) {
  for (TypeId type = 0; type < is_container_.size(); ++type)
    is_container_[type] = dump.tree.census()[type].instances > 0 && is_container(dump.graph, type) ? 1 : 0;
}

std::vector<ElementCount> Containers::count_elements(std::vector<ObjectId> objects,
                                                     std::span<const TypeId> node_types) const {
  const HeapGraph& graph = dump_.graph;
  std::vector<uint8_t> holds_elements = is_container_;
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    if (graph.layouts[type].shape == Shape::thread || std::ranges::count(node_types, type) > 0)
      holds_elements[type] = 1;
  }
  std::vector<ElementCount> counts(graph.types.size());
  std::vector<uint64_t> nodes(graph.types.size());
  const auto count = [&](ObjectId object) {
    const TypeId type = graph.object_types[object];
    if (holds_elements[type] != 0) {
      ++nodes[type];
      return dump_.tree.for_each_child(graph, object, [&](ObjectId child) { objects.push_back(child); });
    }
    uint64_t bytes = dump_.tree.retained_bytes(object);
    // Elements may be linked to each other.
    dump_.tree.for_each_child(graph, object, [&](ObjectId child) {
      if (graph.object_types[child] != type) return;
      objects.push_back(child);
      bytes -= dump_.tree.retained_bytes(child);
    });
    counts[type].add({type, 1, bytes});
  };
  std::array<ObjectId, 64> batch{};
  while (!objects.empty()) {
    size_t size = 0;
    for (; size < batch.size() && !objects.empty(); objects.pop_back()) batch[size++] = objects.back();
    if (size > 2) fetch_with_children(graph, std::span(batch).first(size));
    for (const ObjectId object : std::span(batch).first(size)) count(object);
  }
  return largest_first(graph, with_bare_nodes(graph, std::move(counts), nodes));
}

}  // namespace culprit
