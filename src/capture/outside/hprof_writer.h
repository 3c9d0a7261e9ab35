#pragma once

#include "capture/outside/frame_names.h"
#include "capture/outside/live_objects.h"
#include "input/random_file.h"

namespace culprit::hotspot {

struct TracedHeap {
  const HeapClasses& classes;
  const LiveObjects& objects;
  const std::vector<HeapRoot>& roots;
  const std::vector<StoppedThread>& threads;
};

// At most; classes and stacks are estimated.
uint64_t hprof_bytes(const TracedHeap& heap);

// As the JVM would write it. `note` becomes its first string. Throws Shortage.
void write_hprof(const Vm& vm, const TracedHeap& heap, FrameNames& names, double time, std::string_view note,
                 RandomFile& file);

// As `jmap -histo:live` prints it.
std::string histogram_text(const TracedHeap& heap);

}  // namespace culprit::hotspot
