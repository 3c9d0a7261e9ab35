// Reads the registers of one running thread of another process, by stopping it for some microseconds.
#pragma once

#include "capture/hotspot/frames.h"
#include "capture/memory.h"

namespace culprit::hotspot {

struct ThreadSnapshot {
  Registers registers;
  std::string stack;           // its top, from the stack pointer
  double stopped_seconds = 0;  // at most: from asking for the stop until the thread was let go
};

// `task` is the thread's id as this process sees it. Throws CaptureError.
ThreadSnapshot snapshot_thread(const Target& target, const std::shared_ptr<const ProcessMemory>& memory, int task);

}  // namespace culprit::hotspot
