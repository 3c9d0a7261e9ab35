#include "heap/dominator_tree.h"

#include "heap/radix_sort.h"

namespace culprit {

DominatorTree::DominatorTree(const HeapGraph& graph, size_t jobs) : joins_(graph, jobs) {
  Dominators found = find_dominators(graph, joins_, jobs);
  dominated_joins_ = std::move(found.joins);
  radix_sort(std::span(dominated_joins_.data(), dominated_joins_.size()),
             [](const DominatedJoin& join) { return uint64_t{join.dominator} << 32U | join.object; });
  parents_of_joins_ = {*graph.workspace, graph.links.size()};
  for (const DominatedJoin& join : dominated_joins_.all()) parents_of_joins_.set(join.dominator);
  words_ = {*graph.workspace, graph.links.size()};
  census_ = {*graph.workspace, graph.types.size()};
  reachable_objects_ = found.order.size() - 1;
  for (auto position = static_cast<uint32_t>(found.order.size()); position-- > 0;) {
    constexpr uint32_t ahead = 32;
    const ObjectId coming = found.order[position - std::min(position, ahead)];
    __builtin_prefetch(&graph.object_types[coming]);
    __builtin_prefetch(&graph.links[coming]);
    __builtin_prefetch(&words_[coming]);
    const ObjectId sooner = found.order[position - std::min(position, ahead / 2)];
    if (graph.layout_of(sooner).shape != Shape::primitive_array)
      __builtin_prefetch(graph.edges.data() + graph.links[sooner]);
    const ObjectId object = found.order[position];
    uint64_t bytes = graph.shallow_bytes(object);
    TypeCensus& census = census_[graph.object_types[object]];
    census = {census.instances + 1, census.bytes + bytes};
    if (found.has_sole_children[position] || parents_of_joins_[object])
      for_each_child(graph, object, [&](ObjectId child) { bytes += retained_bytes(child); });
    words_[object] = static_cast<uint32_t>(bytes / word_bytes);
    if (bytes / word_bytes > UINT32_MAX) high_words_[object] = static_cast<uint32_t>(bytes / word_bytes >> 32U);
  }
  census_[root_type] = {};
}

std::vector<uint64_t> retained_by_group(const HeapGraph& graph, const DominatorTree& tree,
                                        std::span<const uint32_t> groups,
                                        const HashMap<ObjectId, uint32_t>& exceptions) {
  std::vector<uint64_t> bytes(std::ranges::max(groups) + 1);
  std::vector<uint8_t> has_exceptions(groups.size());
  for (const auto& [object, group] : exceptions) {
    has_exceptions[graph.object_types[object]] = 1;
    bytes.resize(std::max<size_t>(bytes.size(), group + 1));
  }
  // A group is open while the walk is below one of its objects: until the stack is back at this size.
  std::vector<std::pair<size_t, uint32_t>> openings;
  std::vector<bool> is_open(bytes.size());
  std::vector<ObjectId> stack{graph.root()};
  while (!stack.empty()) {
    for (; !openings.empty() && openings.back().first >= stack.size(); openings.pop_back())
      is_open[openings.back().second] = false;
    const ObjectId object = stack.back();
    stack.pop_back();
    const TypeId type = graph.object_types[object];
    const uint32_t* exception = has_exceptions[type] != 0 ? find_in(exceptions, object) : nullptr;
    const uint32_t group = exception != nullptr ? *exception : groups[type];
    if (!is_open[group] && object != graph.root()) {
      bytes[group] += tree.retained_bytes(object);
      is_open[group] = true;
      openings.emplace_back(stack.size(), group);
    }
    tree.for_each_child(graph, object, [&](ObjectId child) { stack.push_back(child); });
  }
  return bytes;
}

}  // namespace culprit
