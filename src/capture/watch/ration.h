#pragma once

#include <ctime>

namespace culprit {

// Keeps work whose cost grows with the process to so much CPU time a sample, by leaving it out for some samples.
class Ration {
 public:
  explicit Ration(double seconds_a_sample) : allowance_(seconds_a_sample) {}

  // Call it once a sample. Returns whether the work was done.
  template <class Work>
  bool spend_on(Work work) {
    debt_ = debt_ > allowance_ ? debt_ - allowance_ : 0;
    if (debt_ > 0) return false;
    const std::clock_t before = std::clock();
    work();
    debt_ = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
    return true;
  }

 private:
  double allowance_;
  double debt_ = 0;
};

}  // namespace culprit
