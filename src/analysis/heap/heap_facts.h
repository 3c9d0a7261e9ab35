#pragma once

#include "analysis/heap/hoards.h"
#include "analysis/heap/lazy_list.h"
#include "analysis/heap/leftovers.h"
#include "analysis/heap/waste.h"

namespace culprit {

// What rules and views know of one heap dump. Of all but the latest dump, they ask for little.
struct HeapFacts {
  HeapFacts(const HeapDump& heap_dump, size_t jobs);

  const HeapDump* dump;
  LazyList<Hoard> hoards;
  LazyList<ElementCount> finalizer_queue;
  LazyList<ElementCount> cleaner_queues;
  LazyList<PinnedLoaders> pinned_loaders;
  LazyList<Orphans> orphans;
  LazyList<Waste> waste;

  [[nodiscard]] std::string_view class_name(const ElementCount& elements) const {
    return dump->graph.types[elements.type].name.view();
  }
};

}  // namespace culprit
