#include "heap/dominator_tree.h"

#include <mutex>

#include "base/parallel.h"
#include "heap/radix_sort.h"

namespace culprit {

DominatorTree::DominatorTree(const HeapGraph& graph, size_t jobs) : joins_(graph, jobs) {
  Dominators found = find_dominators(graph, joins_, jobs);
  dominated_joins_ = std::move(found.joins);
  radix_sort(std::span(dominated_joins_.data(), dominated_joins_.size()),
             [](const DominatedJoin& join) { return uint64_t{join.dominator} << 32U | join.object; });
  parents_of_joins_ = {*graph.workspace, graph.links.size()};
  run_starts_ = {*graph.workspace, graph.root() / run_objects + 2};
  for (const DominatedJoin& join : dominated_joins_.all()) {
    parents_of_joins_.set(join.dominator);
    ++run_starts_[join.dominator / run_objects + 1];
  }
  for (size_t run = 1; run < run_starts_.size(); ++run) run_starts_[run] += run_starts_[run - 1];
  words_ = {*graph.workspace, graph.links.size()};
  census_ = {*graph.workspace, graph.types.size()};
  reachable_objects_ = found.order.size() - 1;
  add_up_sizes(graph, found, jobs);
}

// The order is cut into parts for several threads. The few objects whose children lie in a later part are put off.
void DominatorTree::add_up_sizes(const HeapGraph& graph, const Dominators& found, size_t jobs) {
  constexpr size_t most_parts = 16;
  const size_t part_size = (found.order.size() / most_parts / 32 + 1) * 32;
  Bits is_put_off(*graph.workspace, found.order.size());
  std::mutex mutex;
  constexpr size_t worth_threads = 10'000;
  parallel_for(most_parts, part_size > worth_threads ? jobs : 1, [&](size_t task) {
    const size_t start = std::min((most_parts - 1 - task) * part_size, found.order.size());
    const std::vector<TypeCensus> census =
        add_up_part(graph, found, static_cast<uint32_t>(start),
                    static_cast<uint32_t>(std::min(start + part_size, found.order.size())), is_put_off);
    const std::scoped_lock lock(mutex);
    for (TypeId type = class_type; type < census.size(); ++type) census_[type].add(census[type]);
    census_[unknown_type].add(census[unknown_type]);
  });
  for (auto position = static_cast<uint32_t>(found.order.size()); position-- > 0;) {
    if (!is_put_off[position]) continue;
    const ObjectId object = found.order[position];
    uint64_t bytes = graph.shallow_bytes(object);
    for_each_child(graph, object, [&](ObjectId child) { bytes += retained_bytes(child); });
    words_[object] = static_cast<uint32_t>(bytes / word_bytes);
    if (bytes / word_bytes > UINT32_MAX) high_words_[object] = static_cast<uint32_t>(bytes / word_bytes >> 32U);
  }
}

std::vector<TypeCensus> DominatorTree::add_up_part(const HeapGraph& graph, const Dominators& found, uint32_t start,
                                                   uint32_t end, Bits& is_put_off) {
  std::vector<TypeCensus> census(graph.types.size());
  for (uint32_t position = end; position-- > start;) {
    constexpr uint32_t ahead = 32;
    const ObjectId coming = found.order[position - std::min(position, ahead)];
    __builtin_prefetch(&graph.object_types[coming]);
    __builtin_prefetch(&graph.links[coming]);
    __builtin_prefetch(&words_[coming]);
    parents_of_joins_.fetch(coming);
    const ObjectId sooner = found.order[position - std::min(position, ahead / 2)];
    if (graph.layout_of(sooner).shape != Shape::primitive_array)
      __builtin_prefetch(graph.edges.data() + graph.links[sooner]);
    const ObjectId object = found.order[position];
    const uint64_t bytes = graph.shallow_bytes(object);
    census[graph.object_types[object]].add({1, bytes});
    uint64_t words = bytes / word_bytes;
    bool is_ready = true;
    if (found.has_sole_children[position] || parents_of_joins_[object]) {
      for_each_child(graph, object, [&](ObjectId child) {
        const uint32_t child_words = std::atomic_ref(words_[child]).load(std::memory_order_relaxed);
        is_ready &= child_words != 0;
        words += child_words;
      });
    }
    is_ready&& words <= UINT32_MAX
        ? std::atomic_ref(words_[object]).store(static_cast<uint32_t>(words), std::memory_order_relaxed)
        : is_put_off.set(position);
  }
  return census;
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
