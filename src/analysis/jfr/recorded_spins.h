#pragma once

#include <vector>

#include "analysis/jfr/busy_threads.h"

namespace culprit {

// A thread that has been busy in one method, called from one place, up to the end of the recording.
struct RecordedSpin {
  SharedFrame shared;
  double seconds = 0;
  double cpu_share = 0;
  size_t samples = 0;
};

std::vector<RecordedSpin> spins_in(const RecordingFacts& recording, Activities& activities, double least_seconds);

}  // namespace culprit
