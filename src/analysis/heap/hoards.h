#pragma once

#include "analysis/heap/contents.h"
#include "analysis/heap/links.h"

namespace culprit {

// Much memory that accumulates in one place.
struct Hoard {
  // The field to look at; else a local with the number of its threads, a thread, or a class with that of its instances.
  Link holder;
  std::vector<Link> path;  // from a static field or a thread
  uint64_t bytes = 0;
  std::optional<ElementCount> elements;
  HashSet<Symbol> classes;         // that a sample of it has instances of
  bool is_weak = false;            // only soft, weak or final references hold it
  bool is_thread_local = false;    // the holder is the field of the `ThreadLocal`
  bool is_cache = false;           // of a kind that evicts
  bool is_unseen = false;          // no root reaches it, but the frames of virtual threads that the dump omits may
  std::optional<Link> origin;      // the static field or local that the path starts at, if it says whose the holder is
  const Thread* thread = nullptr;  // the one thread that keeps it alive
};

// Each holds a fiftieth of the heap or more. The largest comes first.
std::vector<Hoard> hoards_in(const HeapDump& dump, size_t jobs);

}  // namespace culprit
