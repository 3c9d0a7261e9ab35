#include "heap/joins.h"

#include <array>

#include "base/parallel.h"

namespace culprit {
namespace {

struct ReferrerBits {
  uint32_t once = 0;
  uint32_t twice = 0;
};

LargeArray<ReferrerBits> count_referrers(const HeapGraph& graph, size_t from, size_t to) {
  LargeArray<ReferrerBits> counts(*graph.workspace, graph.root() / 32 + 1);
  for (size_t object = from; object < to; ++object) {
    for (const ObjectId target : graph.references(static_cast<ObjectId>(object))) {
      ReferrerBits& bits = counts[target / 32];
      bits.twice |= bits.once & 1U << (target % 32);
      bits.once |= 1U << (target % 32);
    }
  }
  return counts;
}

}  // namespace

Joins::Joins(const HeapGraph& graph, size_t jobs) : cells_(*graph.workspace, graph.root() / 32 + 1) {
  std::array<LargeArray<ReferrerBits>, 2> halves;
  parallel_for(2, jobs, [&](size_t half) {
    halves.at(half) = count_referrers(graph, graph.root() * half / 2, graph.root() * (half + 1) / 2);
  });
  const auto add = [&](ObjectId object) { cells_[object / 32].bits |= 1U << (object % 32); };
  add(graph.root());
  for (const ObjectId object : graph.references(graph.root())) add(object);
  for (const TypeLayout& layout : graph.layouts) add(layout.class_object);
  for (size_t cell = 0; cell < cells_.size(); ++cell) {
    const ReferrerBits one = halves[0][cell];
    const ReferrerBits other = halves[1][cell];
    cells_[cell].bits |= one.twice | other.twice | (one.once & other.once);
    cells_[cell].first = static_cast<uint32_t>(size_);
    size_ += static_cast<unsigned>(std::popcount(cells_[cell].bits));
  }
}

std::vector<ObjectId> unreferenced_objects(const HeapGraph& graph) {
  const LargeArray<ReferrerBits> counts = count_referrers(graph, 0, graph.root());
  std::vector<ObjectId> objects;
  for (ObjectId object = 1; object < graph.root(); ++object) {
    if ((counts[object / 32].once >> (object % 32) & 1U) == 0) objects.push_back(object);
  }
  return objects;
}

}  // namespace culprit
