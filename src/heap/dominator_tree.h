#pragma once

#include <algorithm>

#include "heap/dominator_search.h"

namespace culprit {

struct TypeCensus {
  uint64_t instances = 0;
  uint64_t bytes = 0;

  void add(TypeCensus more) { *this = {instances + more.instances, bytes + more.bytes}; }
};

// Which object alone keeps which alive, and how much.
class DominatorTree {
 public:
  DominatorTree() = default;
  DominatorTree(const HeapGraph& graph, size_t jobs);

  [[nodiscard]] bool is_reachable(ObjectId object) const { return retained_bytes(object) > 0; }

  [[nodiscard]] uint64_t retained_bytes(ObjectId object) const {
    const uint32_t* high = high_words_.empty() ? nullptr : find_in(high_words_, object);
    return (uint64_t{high != nullptr ? *high : 0} << 32U | words_[object]) * word_bytes;
  }
  // Of the reachable objects, by type.
  [[nodiscard]] std::span<const TypeCensus> census() const { return census_.all(); }
  [[nodiscard]] uint64_t reachable_objects() const { return reachable_objects_; }

  // Every child of the root is among these.
  [[nodiscard]] std::span<const DominatedJoin> joins_below(ObjectId object) const {
    if (!parents_of_joins_[object]) return {};
    const std::span<const DominatedJoin> all(dominated_joins_.data() + run_starts_[object / run_objects],
                                             dominated_joins_.data() + run_starts_[object / run_objects + 1]);
    const auto range = std::equal_range(
        all.begin(), all.end(), DominatedJoin{object},
        [](const DominatedJoin& left, const DominatedJoin& right) { return left.dominator < right.dominator; });
    return {range.first, range.second};
  }

  template <class Visit>
  void for_each_child(const HeapGraph& graph, ObjectId object, Visit visit) const {
    for (const ObjectId target : graph.references(object)) {
      if (target != no_object && !joins_.has(target)) visit(target);
    }
    for (const DominatedJoin& join : joins_below(object)) visit(join.object);
  }

  template <class Archive>
  void persist(Archive& archive) {
    joins_.persist(archive);
    parents_of_joins_.persist(archive);
    archive(words_, high_words_, dominated_joins_, run_starts_, census_, reachable_objects_);
  }

 private:
  static constexpr uint64_t word_bytes = 8;
  static constexpr uint32_t run_objects = 256;

  void add_up_sizes(const HeapGraph& graph, const Dominators& found, size_t jobs);
  std::vector<TypeCensus> add_up_part(const HeapGraph& graph, const Dominators& found, uint32_t start, uint32_t end,
                                      Bits& is_put_off);

  Joins joins_;
  LargeArray<uint32_t> words_;
  HashMap<ObjectId, uint32_t> high_words_;     // of the few that retain over 32 GiB
  LargeArray<DominatedJoin> dominated_joins_;  // by dominator
  LargeArray<uint32_t> run_starts_;            // where in those each run of dominators starts
  Bits parents_of_joins_;
  LargeArray<TypeCensus> census_;
  uint64_t reachable_objects_ = 0;
};

// What the objects of each group retain together, counting nothing twice. `groups` has the group of each type, and
// `exceptions` that of single objects.
std::vector<uint64_t> retained_by_group(const HeapGraph& graph, const DominatorTree& tree,
                                        std::span<const uint32_t> groups,
                                        const HashMap<ObjectId, uint32_t>& exceptions = {});

}  // namespace culprit
