#pragma once

#include "analysis/activity.h"
#include "view/page/page.h"

namespace culprit {

// Adds stacks up by function, from the outermost frame in.
class FlameBuilder {
 public:
  void add(const Stack& stack, double value);
  // Boxes too narrow to see are left out; their values stay in their parents.
  Flame finish(Flame titled, Activities& activities) &&;

 private:
  Groups<const Stack*, double> stacks_;
};

// Whether the frame is the application's, and no library's.
bool is_own_frame(const Frame& frame, Activities& activities);

}  // namespace culprit
