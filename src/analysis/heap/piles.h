// Where the dominator tree spreads out.
#pragma once

#include "analysis/heap/contents.h"

namespace culprit {

// Siblings in the dominator tree that are small one by one, or one structure of many nodes.
struct Pile {
  // An object whose path names the holder, and the objects that dominate it, from the top down to itself.
  using Landmark = std::vector<ObjectId>;

  std::vector<Landmark> landmarks;  // several, spread by weight, if the members have only their class in common
  std::vector<ObjectId> members;
  uint64_t bytes = 0;
  bool is_by_class = false;
  ObjectId next = no_object;       // the second node, if it is a structure
  std::vector<TypeId> node_types;  // of a structure whose nodes are of several classes
};

// Each has at least so many bytes. The largest comes first.
std::vector<Pile> piles_in(const HeapDump& dump, const Containers& containers, uint64_t least_bytes);

}  // namespace culprit
