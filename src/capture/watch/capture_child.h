#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "capture/descriptor.h"

namespace culprit {

// `culprit capture`, as a process of its own: the watcher goes on with its samples meanwhile, and stays small.
class CaptureChild {
 public:
  // Throws CaptureError.
  CaptureChild(pid_t target, const std::string& bundle_path, double seconds);
  ~CaptureChild() { stop(); }
  CaptureChild(const CaptureChild&) = delete;
  CaptureChild& operator=(const CaptureChild&) = delete;

  // Nothing while it runs. Then why it failed, or an empty text.
  std::optional<std::string> outcome();
  // Asks it to save what it has, and waits for that.
  void stop();

 private:
  void reap();

  pid_t pid_ = 0;
  Descriptor messages_;
  std::chrono::steady_clock::time_point deadline_;
  std::optional<int> status_;
};

}  // namespace culprit
