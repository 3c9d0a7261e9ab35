#pragma once

#include "heap/bits.h"
#include "heap/joins.h"

namespace culprit {

struct DominatedJoin {
  ObjectId dominator = no_object;
  ObjectId object = no_object;
  uint32_t retained_objects = 0;  // exact for the children of the root, and at least this for the others
};

struct Dominators {
  LargeArray<ObjectId> order;  // the reachable objects, each after its dominator, from the root
  Bits has_sole_children;      // in that order: whether it refers to an object that is no join
  LargeArray<DominatedJoin> joins;
};

// Semi-NCA, with all but the first search confined to the joins.
Dominators find_dominators(const HeapGraph& graph, const Joins& joins, size_t jobs);

}  // namespace culprit
