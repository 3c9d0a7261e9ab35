#pragma once

#include "heap/heap_graph.h"

namespace culprit {

// Shortest paths from the GC roots, searched no further than the questions need. A path through fields is preferred to
// one through a thread's locals, because those come and go.
class RootPaths {
 public:
  enum class Through : uint8_t { strong_references, all_references };

  // No path leads through the objects in `barred`.
  RootPaths(const HeapGraph& graph, Through through, HashSet<ObjectId> barred = {});

  bool reaches(ObjectId object);
  // From a GC root to the object; empty if there is none.
  std::vector<ObjectId> path_to(ObjectId object);

 private:
  struct Visit {
    ObjectId object;
    uint32_t from;  // a place in the queue
  };

  [[nodiscard]] bool is_reached(ObjectId object) const { return (reached_[object / 32] >> (object % 32) & 1U) != 0; }
  void add(ObjectId object, uint32_t from);
  void expand(uint32_t place);

  const HeapGraph& graph_;
  HashSet<ObjectId> barred_;
  std::vector<uint32_t> weak_slots_;  // by type
  LargeArray<uint32_t> reached_;
  LargeArray<Visit> queue_;  // most searches end early, and touch little of it
  uint32_t queued_ = 0;
  uint32_t expanded_ = 0;
  std::vector<uint32_t> threads_left_;
};

}  // namespace culprit
