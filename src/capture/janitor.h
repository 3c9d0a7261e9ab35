#pragma once

#include <functional>

#include "capture/descriptor.h"

namespace culprit {

// Cleans up when it goes out of scope. Should culprit be killed first, a child process that waits for that does it.
// The child knows only what was known when the janitor was made.
class Janitor {
 public:
  // `clean_up` must not throw. Where no child can be had, as under a full `pids.max`, it goes without.
  explicit Janitor(std::function<void()> clean_up);
  ~Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;

 private:
  std::function<void()> clean_up_;
  Descriptor lifeline_;
  pid_t child_ = -1;
};

}  // namespace culprit
