// One figure of a watched process, followed through its history.
#pragma once

#include <functional>

#include "model/history.h"

namespace culprit {

struct FloorReading {
  const WatchSample* sample = nullptr;
  double low = 0;

  [[nodiscard]] double seconds() const { return sample->seconds.low; }
};
using FloorReadings = std::vector<FloorReading>;

// These leave out the last moments of a run that is over, if the figure fell in them: that is its shutdown.
FloorReadings readings_of(const WatchedRun& run,
                          const std::function<std::optional<double>(const WatchSample&)>& low_of);
FloorReadings readings_of(const WatchedRun& run, Measure measure);
FloorReadings readings_of_family(const WatchedRun& run, std::string_view name);
// A leak can fill the old generation before it is next collected. If that collection leaves it mostly full, what it
// took in until then was live.
FloorReadings readings_of_live_heap(const WatchedRun& run);

// The most that a measure has been in the last so many seconds.
std::optional<double> recent_peak(const WatchedRun& run, Measure measure, double seconds);

// Two samples, between which totals have grown.
struct SampleStretch {
  const WatchSample* first = nullptr;
  const WatchSample* last = nullptr;

  [[nodiscard]] double seconds() const { return last->seconds.high - first->seconds.high; }
  [[nodiscard]] double growth(Measure total) const;
  [[nodiscard]] double share(Measure total) const {
    return seconds() > 0 ? std::min(1.0, growth(total) / seconds()) : 0;
  }
};

// The end of the run: this long, or all of a shorter run.
SampleStretch last_stretch(const WatchedRun& run, double seconds);

}  // namespace culprit
