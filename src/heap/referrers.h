#pragma once

#include "heap/dominator_tree.h"

namespace culprit {

// The references of all reachable objects, turned round. It takes four bytes for each object and each reference.
class Referrers {
 public:
  Referrers(const HeapGraph& graph, const DominatorTree& tree);

  // In ascending order, each once.
  [[nodiscard]] std::vector<ObjectId> of(ObjectId object) const;

 private:
  LargeArray<uint32_t> starts_;
  LargeArray<ObjectId> sources_;
};

}  // namespace culprit
