// Virtual threads by their objects. JDK 21 dumps neither their stacks nor the references from those.
#pragma once

#include "analysis/heap/contents.h"

namespace culprit {

struct AlikeVirtualThreads {
  Symbol state;    // as the JDK names it: `PARKED`
  Symbol task;     // the class of what they run
  Symbol blocker;  // the class of what they are parked on
  size_t count = 0;
  uint64_t bytes = 0;
  ObjectId example = no_object;
};
// The most numerous come first.
std::vector<AlikeVirtualThreads> virtual_threads_in(const HeapDump& dump);

// Empty unless the dump omits many stacks. What only those refer to cannot be told from garbage.
struct OmittedFrames {
  size_t threads = 0;
  std::vector<ElementCount> unreached;  // the largest class first
  ObjectId example = no_object;         // of that class
};
OmittedFrames omitted_frames_in(const HeapDump& dump);

}  // namespace culprit
