#pragma once

#include "analysis/heap/contents.h"
#include "analysis/heap/links.h"

namespace culprit {

// Much memory that accumulates in one place.
struct Hoard {
  Link holder;             // the field to look at; else a thread, or a class with the number of its instances
  std::vector<Link> path;  // from a static field or a thread
  uint64_t bytes = 0;
  std::optional<ElementCount> elements;
  HashSet<Symbol> classes;       // that a sample of it has instances of
  bool is_weak = false;          // only soft, weak or final references hold it
  bool is_thread_local = false;  // the holder is the field of the `ThreadLocal`
  bool is_cache = false;         // of a kind that evicts

  // The static field or thread that the path starts at, if that is not the holder.
  [[nodiscard]] const Link* origin() const { return path.front().name != holder.name ? &path.front() : nullptr; }
};

// Each holds a fiftieth of the heap or more. The largest comes first.
std::vector<Hoard> hoards_in(const HeapDump& dump);

}  // namespace culprit
