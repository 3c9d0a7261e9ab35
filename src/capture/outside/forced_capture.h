// Takes threads and the heap out of a live JVM's memory, which needs no help from it.
#pragma once

#include "capture/capture.h"
#include "capture/freeze.h"
#include "capture/memory.h"
#include "capture/outside/jvm_snapshot.h"
#include "capture/outside/thread_clocks.h"

namespace culprit {

// Everything here throws CaptureError.
class ForcedCapture {
 public:
  explicit ForcedCapture(Capture& capture);

  [[nodiscard]] std::string flags() const { return vm_.changed_flags(); }
  // `zone_seconds` is how far the JVM's clock is ahead of UTC.
  std::string thread_dump(double zone_seconds);
  void save_heap();

 private:
  Freeze::Plan plan(double patience_seconds, uint64_t bytes_to_copy);
  void end(Freeze& freeze, const std::string& step);

  Capture& capture_;
  ProcessMemory memory_;
  ReadMemory read_;
  PageCache cache_;
  hotspot::Vm vm_;
  hotspot::ThreadClocks clocks_;
};

}  // namespace culprit
