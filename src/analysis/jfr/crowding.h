#pragma once

#include <span>

#include "analysis/jfr/recording_facts.h"

namespace culprit {

// How many threads were in some waits at the same time.
class Crowding {
 public:
  Crowding(std::span<const TimedEvent* const> waits, const RecordingFacts& recording);

  double total_seconds = 0;
  double longest_seconds = 0;
  size_t most_at_once = 0;
  double window_seconds = 0;
  double worst_mean = 0;  // of threads waiting, over any such window

  // The time for which at least this many were waiting.
  [[nodiscard]] double seconds_with(double threads) const;
  // Whether as many still were near the end. The very last waits had not ended, so they are not recorded.
  [[nodiscard]] bool ends_with(double threads) const;

 private:
  struct Step {
    double time = 0;
    size_t waiting = 0;  // from here on
    double seconds_so_far = 0;
  };
  [[nodiscard]] double seconds_until(double time) const;

  std::vector<Step> steps_;
  double end_;
};

}  // namespace culprit
