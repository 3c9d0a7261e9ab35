#include "analysis/history/readings.h"

namespace culprit {

FloorReadings readings_of(const WatchedRun& run,
                          const std::function<std::optional<double>(const WatchSample&)>& low_of) {
  FloorReadings readings;
  readings.reserve(run.samples.size());
  for (const WatchSample& sample : run.samples) {
    if (const auto low = low_of(sample)) readings.push_back({&sample, *low});
  }
  if (!run.is_over() || readings.empty()) return readings;
  const double shutdown = readings.back().seconds() - std::min(2 * seconds_per_minute, run.span_seconds() / 10);
  size_t top = readings.size() - 1;
  for (size_t index = top; index-- > 0 && readings[index + 1].seconds() >= shutdown;)
    top = readings[index].low > readings[top].low ? index : top;
  readings.resize(top + 1);
  return readings;
}

FloorReadings readings_of(const WatchedRun& run, Measure measure) {
  return readings_of(run, [&](const WatchSample& sample) {
    return sample[measure] ? std::optional(sample[measure].low) : std::nullopt;
  });
}

FloorReadings readings_of_family(const WatchedRun& run, std::string_view name) {
  return readings_of(run, [&](const WatchSample& sample) {
    const FamilyCount* family = sample.family(name);
    return std::optional<double>(family != nullptr ? family->low : 0);
  });
}

FloorReadings readings_of_live_heap(const WatchedRun& run) {
  std::vector<std::optional<double>> lows(run.samples.size());
  std::optional<double> left_by_next;
  for (size_t index = lows.size(); index-- > 0;) {
    const Extent& live = run.samples[index][Measure::heap_live_bytes];
    const Extent& old = run.samples[index][Measure::heap_old_bytes];
    if (index + 1 < lows.size()) {
      const Extent& later = run.samples[index + 1][Measure::heap_live_bytes];
      const bool is_filled = later.low >= 0.7 * run.samples[index].highest(Measure::heap_limit).value_or(INFINITY);
      if (later && later.low != live.low) left_by_next = is_filled ? std::optional(later.low) : std::nullopt;
    }
    if (live) lows[index] = live.low;
    if (old && left_by_next) lows[index] = std::max(lows[index].value_or(0), std::min(old.low, *left_by_next));
  }
  return readings_of(
      run, [&](const WatchSample& sample) { return lows[static_cast<size_t>(&sample - run.samples.data())]; });
}

std::optional<double> recent_peak(const WatchedRun& run, Measure measure, double seconds) {
  std::optional<double> peak;
  for (const WatchSample& sample : run.samples) {
    if (sample.seconds.high >= run.samples.back().seconds.high - seconds)
      peak = std::max(peak, sample.highest(measure));
  }
  return peak;
}

double SampleStretch::growth(Measure total) const {
  return (*first)[total] && (*last)[total] ? std::max(0.0, (*last)[total].high - (*first)[total].high) : 0;
}

SampleStretch last_stretch(const WatchedRun& run, double seconds) {
  SampleStretch stretch{&run.samples.back(), &run.samples.back()};
  while (stretch.first != run.samples.data() && stretch.seconds() < seconds) --stretch.first;
  return stretch;
}

}  // namespace culprit
