#pragma once

#include "heap/bits.h"
#include "heap/heap_graph.h"

namespace culprit {

// Short paths from the GC roots, searched no further than the questions need. The more lasting way is preferred: from a
// static field, else through a thread's fields, else through its locals, from the outermost frame in.
class RootPaths {
 public:
  enum class Through : uint8_t { strong_references, all_references };

  // No path leads through the objects in `barred`.
  RootPaths(const HeapGraph& graph, Through through, HashSet<ObjectId> barred = {});

  // Says before the search that the path to this object will be asked for. Any other takes a look at all that is
  // reached.
  void expect(ObjectId object) { is_expected_.set(object); }

  bool reaches(ObjectId object);
  // From a GC root to the object; empty if there is none.
  std::vector<ObjectId> path_to(ObjectId object);

 private:
  struct Visit {
    ObjectId object;
    uint32_t from;  // a place in the queue
  };
  struct Frames {
    uint32_t place;
    std::span<const ObjectId> locals;  // those that are left, innermost first
  };

  void add(ObjectId object, uint32_t from);
  void expand(uint32_t place);
  bool enter_threads();

  const HeapGraph& graph_;
  HashSet<ObjectId> barred_;
  std::vector<uint32_t> weak_slots_;  // by type
  Bits is_reached_;
  Bits is_expected_;
  HashMap<ObjectId, uint32_t> expected_places_;
  LargeArray<Visit> queue_;  // most searches end early, and touch little of it
  uint32_t queued_ = 0;
  uint32_t expanded_ = 0;
  std::vector<uint32_t> threads_left_;
  std::vector<Frames> frames_left_;
};

}  // namespace culprit
