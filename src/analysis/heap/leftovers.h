// Things that the application is done with, and that stay on the heap all the same.
#pragma once

#include "analysis/heap/contents.h"
#include "analysis/heap/links.h"

namespace culprit {

// The objects in the finalizer's queue, by class. The largest comes first.
std::vector<ElementCount> finalizer_queue_in(const HeapDump& dump);
// The same for the actions in the queues of all `Cleaner`s.
std::vector<ElementCount> cleaner_queues_in(const HeapDump& dump);

// Loaders that were stopped, or whose classes a later loader of their kind has defined again, by what holds them.
struct PinnedLoaders {
  std::vector<ObjectId> loaders;
  Link pin;  // the field, `ThreadLocal` or thread to look at
  std::vector<Link> path;
  uint64_t bytes = 0;
  bool were_stopped = false;
  bool is_thread_local = false;
};
std::vector<PinnedLoaders> pinned_loaders_in(const HeapDump& dump);

// Executors, timers and queues of one class that nothing but their own threads keeps alive.
struct Orphans {
  Symbol class_name;
  size_t count = 0;
  std::vector<const Thread*> threads;
};
std::vector<Orphans> orphans_in(const HeapDump& dump);

}  // namespace culprit
