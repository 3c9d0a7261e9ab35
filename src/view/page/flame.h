#pragma once

#include "analysis/jfr/recording_facts.h"
#include "view/page/page.h"

namespace culprit {

// Adds stacks up by function, from the outermost frame in.
class FlameBuilder {
 public:
  void add(const Stack& stack, double value);
  [[nodiscard]] const Groups<const Stack*, double>& stacks() const { return stacks_; }
  // Boxes too narrow to see are left out; their values stay in their parents.
  Flame finish(Flame titled, Activities& activities) &&;

 private:
  Groups<const Stack*, double> stacks_;
};

// Each flame of a recording, with only its names, and its stacks. The recording must have its tallies.
std::vector<std::pair<Flame, FlameBuilder>> recorded_stacks(const RecordingFacts& recording, Activities& activities);

// Whether the frame is the application's, and no library's.
bool is_own_frame(const Frame& frame, Activities& activities);

}  // namespace culprit
