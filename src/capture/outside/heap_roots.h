// What keeps objects alive from outside the heap, apart from classes.
#pragma once

#include "capture/outside/stopped_threads.h"
#include "formats/hprof/heap_records.h"

namespace culprit::hotspot {

struct HeapRoot {
  HeapTag tag = HeapTag::unknown_root;
  HeldObject held;
  size_t thread = 0;  // its position among the stopped threads
};

struct HeapRoots {
  std::vector<HeapRoot> roots;
  size_t unread_threads = 0;  // of which some may be missing
};

HeapRoots roots_of(const Vm& vm, StoppedThreads& threads);

}  // namespace culprit::hotspot
