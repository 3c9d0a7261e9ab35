#include "heap/referrers.h"

#include <numeric>

namespace culprit {

Referrers::Referrers(const HeapGraph& graph, const DominatorTree& tree)
    : starts_(*graph.workspace, graph.links.size() + 1) {
  const auto for_each_reference = [&](auto visit) {
    for (ObjectId source = graph.root(); --source > 0;) {
      for (const ObjectId target : tree.is_reachable(source) ? graph.references(source) : std::span<const ObjectId>()) {
        if (target != no_object) visit(source, target);
      }
    }
  };
  // Each list is filled from its end, which leaves its start behind.
  uint32_t* starts = starts_.data();
  for_each_reference([&](ObjectId /*source*/, ObjectId target) { ++starts[target]; });
  std::partial_sum(starts, starts + starts_.size(), starts);
  sources_ = {*graph.workspace, starts[starts_.size() - 1] + size_t{1}};
  ObjectId* sources = sources_.data();
  for_each_reference([&](ObjectId source, ObjectId target) { sources[--starts[target]] = source; });
}

std::vector<ObjectId> Referrers::of(ObjectId object) const {
  std::vector<ObjectId> found;
  std::unique_copy(sources_.data() + starts_[object], sources_.data() + starts_[object + 1], std::back_inserter(found));
  return found;
}

}  // namespace culprit
