#pragma once

#include <memory>

#include "capture/capture.h"

namespace culprit {

// Watches a HotSpot JVM from outside, on a thread of its own, for threads that are late for a safepoint. Nothing here
// throws.
class SafepointWatch {
 public:
  explicit SafepointWatch(Capture& capture);
  SafepointWatch(const SafepointWatch&) = delete;
  SafepointWatch& operator=(const SafepointWatch&) = delete;
  // Ends the watch and saves nothing, unless `finish` was called.
  ~SafepointWatch();

  // Whether a safepoint is overdue at this moment. A thread dump cannot begin before it is reached.
  [[nodiscard]] bool is_stalled() const;
  // Ends the watch. Adds `safepoints.txt` to the bundle, or records why it cannot.
  void finish();

 private:
  class Watcher;

  void record(std::string failure) const;

  Capture& capture_;
  Stopwatch stopwatch_;
  std::shared_ptr<Watcher> watcher_;
};

}  // namespace culprit
