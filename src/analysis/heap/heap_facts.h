#pragma once

#include "analysis/heap/hoards.h"
#include "analysis/heap/leftovers.h"
#include "analysis/heap/waste.h"

namespace culprit {

// What rules and views know of one heap dump.
struct HeapFacts {
  HeapFacts(const HeapDump& heap_dump, size_t jobs);

  const HeapDump* dump;
  std::vector<Hoard> hoards;
  std::vector<ElementCount> finalizer_queue;
  std::vector<PinnedLoaders> pinned_loaders;
  std::vector<Orphans> orphans;
  std::vector<Waste> waste;

  [[nodiscard]] std::string_view class_name(const ElementCount& elements) const {
    return dump->graph.types[elements.type].name.view();
  }
};

}  // namespace culprit
