#pragma once

#include "heap/heap_dump.h"

namespace culprit {

// Memory that the same data could do without.
struct Waste {
  std::string_view kind;
  uint64_t objects = 0;
  uint64_t bytes = 0;
  bool is_estimate = false;
  bool is_on_heap = true;
};

// The largest comes first. Unless `is_exact`, the contents of a large dump are sampled.
std::vector<Waste> waste_in(const HeapDump& dump, bool is_exact, size_t jobs = 0);

}  // namespace culprit
