// Takes evidence from a live process, in the formats that `formats/` reads.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "base/progress.h"
#include "capture/bundle.h"
#include "capture/target.h"

namespace culprit {

struct CaptureOptions {
  double seconds = 9;  // from the first sample to the last
  bool takes_heap = false;
  std::string pprof_url;
  // Is told the cost of what will pause the process, before it does.
  std::function<void(const std::string&)> announce = [](const std::string&) {};
};

// One capture under way.
struct Capture {
  const Target& target;
  const CaptureOptions& options;
  Bundle& bundle;
  Progress& progress;  // the user sets `is_abandoned` with Ctrl-C
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  [[nodiscard]] double elapsed_seconds() const;
  // Throws CaptureError as soon as the process has ended or the capture is abandoned.
  void wait_until(double elapsed) const;
};

// What was taken before a CaptureError stays in the bundle.
void capture_process(Capture& capture);

// Saves the threads, CPU times, limits and throttling of this moment, from /proc and the cgroup, into a folder of the
// bundle such as `t1/`. Thread ids are those that the process knows.
void sample_os(Capture& capture, const std::string& folder);

}  // namespace culprit
