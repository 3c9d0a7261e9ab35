#include "analysis/jfr/crowding.h"

namespace culprit {

// A window of some seconds evens out a pause of the whole process, and the rush when its traffic begins.
Crowding::Crowding(std::span<const TimedEvent* const> waits, const RecordingFacts& recording)
    : window_seconds(std::clamp(recording.seconds, 5.0, 10.0)), end_(recording.to) {
  std::vector<std::pair<double, bool>> edges;
  for (const TimedEvent* wait : waits) {
    if (wait->end() <= wait->time) continue;
    edges.emplace_back(wait->time, true);
    edges.emplace_back(wait->end(), false);
    total_seconds += wait->seconds;
    longest_seconds = std::max<double>(longest_seconds, wait->seconds);
  }
  std::ranges::sort(edges);
  for (const auto& [time, begins] : edges) {
    const Step last = steps_.empty() ? Step{time} : steps_.back();
    steps_.push_back({time, begins ? last.waiting + 1 : last.waiting - 1,
                      last.seconds_so_far + static_cast<double>(last.waiting) * (time - last.time)});
    most_at_once = std::max(most_at_once, steps_.back().waiting);
  }
  for (const Step& step : steps_)
    worst_mean =
        std::max(worst_mean, (step.seconds_so_far - seconds_until(step.time - window_seconds)) / window_seconds);
}

double Crowding::seconds_until(double time) const {
  const auto next = std::ranges::upper_bound(steps_, time, {}, &Step::time);
  if (next == steps_.begin()) return 0;
  const Step& step = *(next - 1);
  return step.seconds_so_far + static_cast<double>(step.waiting) * (time - step.time);
}

double Crowding::seconds_with(double threads) const {
  double seconds = 0;
  for (size_t index = 1; index < steps_.size(); ++index) {
    if (static_cast<double>(steps_[index - 1].waiting) >= threads)
      seconds += steps_[index].time - steps_[index - 1].time;
  }
  return seconds;
}

bool Crowding::ends_with(double threads) const {
  const double since = end_ - window_seconds / 2 - longest_seconds;
  return std::ranges::any_of(
      steps_, [&](const Step& step) { return step.time >= since && static_cast<double>(step.waiting) >= threads; });
}

}  // namespace culprit
