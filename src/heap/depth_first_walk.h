#pragma once

#include "heap/bits.h"
#include "heap/heap_graph.h"

namespace culprit {

struct Move {
  enum class Kind : uint32_t {
    meet,   // an edge to an object that was found before
    enter,  // an edge to a new object
    visit,  // the same, and back again
    leave,  // back from so many objects
  };
  Kind kind;
  uint32_t value;
};

// Walks the graph from its root, and writes down its moves. Whoever replays them knows what comes next, and can have it
// fetched ahead.
//
// A GC root is entered from the root alone, and may be met before that: no other edge into it changes a dominator.
class DepthFirstWalk {
 public:
  explicit DepthFirstWalk(const HeapGraph& graph);

  // Returns the part of `room` that it has filled, which is empty once the walk is over.
  std::span<const Move> next_moves(std::span<Move> room);

 private:
  // The edges that are left. Objects that have none left share one step, whose `end` is 0 and whose `next` counts them.
  struct Step {
    uint32_t next;
    uint32_t end;
  };

  static constexpr uint32_t run_objects = 16;

  Move* enter(ObjectId object, Move* out);
  Move* go_on(Move* out, const Move* limit);
  void push(Step step);
  void fetch_edges_early(ObjectId object) const;

  const HeapGraph& graph_;
  std::span<const ObjectId> roots_left_;
  std::vector<ObjectId> class_edges_;  // by type; none to a GC root, which spares most objects theirs
  LargeArray<uint32_t> edge_marks_;    // for each run of objects, about where their edges start
  Bits is_found_;
  LargeArray<Step> path_;
  uint32_t depth_ = 0;
  ObjectId entering_ = no_object;
};

}  // namespace culprit
