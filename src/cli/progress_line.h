#pragma once

#include <thread>

#include "base/progress.h"

namespace culprit {

// While it lives, shows progress on standard error, once the work has taken half a second.
class ProgressLine {
 public:
  ProgressLine(const Progress& progress, bool is_wanted);

 private:
  std::jthread painter_;
};

}  // namespace culprit
