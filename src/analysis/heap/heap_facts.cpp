#include "analysis/heap/heap_facts.h"

namespace culprit {

HeapFacts::HeapFacts(const HeapDump& heap_dump, size_t jobs)
    : dump(&heap_dump),
      hoards([&heap_dump, jobs] { return hoards_in(heap_dump, jobs); }),
      finalizer_queue([&heap_dump] { return finalizer_queue_in(heap_dump); }),
      cleaner_queues([&heap_dump] { return cleaner_queues_in(heap_dump); }),
      pinned_loaders([&heap_dump] { return pinned_loaders_in(heap_dump); }),
      orphans([&heap_dump] { return orphans_in(heap_dump); }),
      waste([&heap_dump, jobs] { return waste_in(heap_dump, false, jobs); }) {}

}  // namespace culprit
