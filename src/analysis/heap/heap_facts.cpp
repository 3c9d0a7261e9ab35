#include "analysis/heap/heap_facts.h"

#include "base/parallel.h"

namespace culprit {

HeapFacts::HeapFacts(const HeapDump& heap_dump, size_t jobs) : dump(&heap_dump) {
  parallel_for(2, jobs, [&](size_t task) {
    if (task == 1) return void(waste = waste_in(heap_dump, false));
    hoards = hoards_in(heap_dump);
    finalizer_queue = finalizer_queue_in(heap_dump);
    pinned_loaders = pinned_loaders_in(heap_dump);
    orphans = orphans_in(heap_dump);
  });
}

}  // namespace culprit
