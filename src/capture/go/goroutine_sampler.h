#pragma once

#include <deque>

#include "capture/capture.h"
#include "capture/go/traceback_writer.h"

namespace culprit {

struct GoSample {
  std::shared_ptr<const RandomFile> tracebacks;
  std::string metrics;  // in Prometheus's text format
};

// Takes samples of a Go process from its memory, without stopping it.
class GoroutineSampler {
 public:
  // Both throw CaptureError, and `take` also Shortage.
  explicit GoroutineSampler(const Capture& capture);
  GoSample take();

 private:
  void check_progress() const;
  void write_restless(std::deque<GoroutineCopy> restless);
  void flush(size_t least_bytes);
  [[nodiscard]] std::string metrics() const;

  const Capture& capture_;
  GoRuntime runtime_;
  GoroutineReader reader_;
  TracebackWriter writer_;

  // Of the sample under way:
  double start_seconds_ = 0;
  std::shared_ptr<RandomFile> file_;
  std::string text_;
};

}  // namespace culprit
