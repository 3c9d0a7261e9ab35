// What a collection holds, whatever its inner structure.
#pragma once

#include "heap/heap_dump.h"

namespace culprit {

struct ElementCount {
  TypeId type = unknown_type;
  uint64_t count = 0;
  uint64_t bytes = 0;  // retained

  void add(const ElementCount& more) { *this = {more.type, count + more.count, bytes + more.bytes}; }
};

// Adds up the classes of one name from several loaders, drops those without an instance, and puts the largest first.
std::vector<ElementCount> largest_first(const HeapGraph& graph, const std::vector<ElementCount>& by_type);

// Tells containers, as `is_container` does, for all types at once.
class Containers {
 public:
  explicit Containers(const HeapDump& dump);

  [[nodiscard]] bool has(ObjectId object) const { return is_container_[dump_.graph.object_types[object]] != 0; }

  // The first objects in the dominator tree, from these down, that are neither containers nor of the `node_types`; the
  // largest class first. If there are next to none, it counts the containers.
  [[nodiscard]] std::vector<ElementCount> count_elements(std::vector<ObjectId> objects,
                                                         std::span<const TypeId> node_types) const;

 private:
  const HeapDump& dump_;
  std::vector<uint8_t> is_container_;
};

}  // namespace culprit
