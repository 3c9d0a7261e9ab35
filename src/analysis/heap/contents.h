// What a collection holds, whatever its inner structure.
#pragma once

#include "heap/heap_dump.h"

namespace culprit {

struct ElementCount {
  TypeId type = unknown_type;
  uint64_t count = 0;
  uint64_t bytes = 0;  // retained
};

// Tells containers, as `is_container` does, for all types at once.
class Containers {
 public:
  explicit Containers(const HeapDump& dump);

  [[nodiscard]] bool has(ObjectId object) const { return is_container_[dump_.graph.object_types[object]] != 0; }

  // The first objects in the dominator tree, from these down, that are no containers; the largest class first.
  [[nodiscard]] std::vector<ElementCount> count_elements(std::vector<ObjectId> objects) const;
  // The first so many elements that a collection refers to, shared or not. Keys and values alternate.
  [[nodiscard]] std::vector<ObjectId> first_elements(ObjectId collection, size_t most) const;

 private:
  const HeapDump& dump_;
  std::vector<uint8_t> is_container_;
};

}  // namespace culprit
