// Tells a leak from all else that makes a figure go up.
//
// What leaks is never given back, so it raises the floor: the least that the figure is at a time or at any later one.
// Bursts, sawteeth and daily cycles come down again, and leave the floor flat. A stretch that ends now is cut into
// slices, and the floor must step up from slice to slice, at a pace that does not slacken, to where it has not been
// before. Warm-up and a pool that fills slacken, and a step is only one step.
#pragma once

#include "analysis/history/readings.h"

namespace culprit {

// What is worth telling.
struct RiseBar {
  double least = 0;
  double least_share = 0;  // of where the rise began
  // The busy hours of a day look like a leak while they last.
  double lasting_seconds = 36 * seconds_per_hour;
  bool is_read_seldom = false;  // at collections, so that even a leak rises in jumps
};

struct SteadyRise {
  FloorReading since;
  FloorReading latest;
  double level = 0;  // now, without what will be given back
  double per_second = 0;
  bool is_lasting = false;

  [[nodiscard]] double seconds() const { return latest.seconds() - since.seconds(); }
  [[nodiscard]] double amount() const { return level - since.low; }
  [[nodiscard]] bool has_taken_much_of(double limit) const { return amount() >= limit / 5; }
};

// The longest. One that took much of a limit that is now reached may have stopped there some time ago.
std::optional<SteadyRise> steady_rise_of(std::span<const FloorReading> readings, const RiseBar& bar,
                                         std::optional<double> reached_limit);

}  // namespace culprit
