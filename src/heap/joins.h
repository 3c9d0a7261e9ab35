#pragma once

#include "heap/heap_graph.h"

namespace culprit {

// The objects that may have more than one referrer, numbered from 0. Roots and classes always count.
// Any other object is dominated by its one referrer, and most objects are such.
class Joins {
 public:
  Joins() = default;
  Joins(const HeapGraph& graph, size_t jobs);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool has(ObjectId object) const { return (cells_[object / 32].bits >> (object % 32) & 1U) != 0; }
  [[nodiscard]] uint32_t number_of(ObjectId object) const {
    const AddressIndex::Cell& cell = cells_[object / 32];
    return cell.first + static_cast<uint32_t>(std::popcount(cell.bits & ((1U << (object % 32)) - 1)));
  }

  template <class Archive>
  void persist(Archive& archive) {
    archive(cells_, size_);
  }

 private:
  LargeArray<AddressIndex::Cell> cells_;
  size_t size_ = 0;
};

// The objects that nothing refers to, in a graph whose root refers to nothing yet.
std::vector<ObjectId> unreferenced_objects(const HeapGraph& graph);

}  // namespace culprit
