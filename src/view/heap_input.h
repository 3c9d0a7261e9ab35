#pragma once

#include "view/heap_tables.h"

namespace culprit {

// What each table about a heap is made from.
struct HeapInput {
  const HeapDump& dump;
  const HeapQuery& query;
  const HeapFacts* facts = nullptr;
  ObjectId object = no_object;  // the one that was asked for, or else the root

  [[nodiscard]] Cell retained(ObjectId of) const { return static_cast<int64_t>(dump.tree.retained_bytes(of)); }
  // Puts those that the table will show in front, by retained size.
  void order_by_size(std::vector<ObjectId>& objects) const {
    const size_t shown =
        query.choice.most_rows == 0 ? objects.size() : std::min(objects.size(), query.choice.most_rows);
    std::partial_sort(objects.begin(), objects.begin() + static_cast<std::ptrdiff_t>(shown), objects.end(),
                      [&](ObjectId left, ObjectId right) {
                        return std::pair(dump.tree.retained_bytes(right), left) <
                               std::pair(dump.tree.retained_bytes(left), right);
                      });
  }
};

}  // namespace culprit
