#include "analysis/history/steady_rise.h"

namespace culprit {
namespace {

using Floors = std::vector<double>;

constexpr size_t most_slices = 8;
// A pace that has fallen below this part of what it was is on its way to a stop.
constexpr double least_kept_pace = 0.7;

double middle_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

std::vector<double> steps_between(const Floors& floors) {
  std::vector<double> steps;
  for (size_t index = 1; index < floors.size(); ++index) steps.push_back(floors[index] - floors[index - 1]);
  return steps;
}

// The median over all pairs, which one jump does not move.
double step_per_slice(const Floors& floors) {
  std::vector<double> slopes;
  for (size_t to = 1; to < floors.size(); ++to) {
    for (size_t from = 0; from < to; ++from)
      slopes.push_back((floors[to] - floors[from]) / static_cast<double>(to - from));
  }
  return middle_of(slopes);
}

bool is_even_climb(const Floors& floors, double step) {
  const std::vector<double> steps = steps_between(floors);
  const auto flat = std::ranges::count_if(steps, [&](double one) { return one < step / 3; });
  const double early = middle_of(std::span(steps).first(steps.size() / 2));
  const double late = middle_of(std::span(steps).last(steps.size() / 2));
  // A leak that follows the load rests at night and at weekends.
  return 3 * flat < std::ssize(steps) && early >= step / 3 && late >= least_kept_pace * std::max(early, step);
}

class SlicedStretch {
 public:
  SlicedStretch(std::span<const FloorReading> readings, size_t slices, double slice_seconds)
      : slices_(slices),
        slice_seconds_(slice_seconds),
        start_(readings.back().seconds() - static_cast<double>(slices) * slice_seconds) {
    const auto first = std::ranges::lower_bound(readings, start_, {}, &FloorReading::seconds);
    before_ = {readings.begin(), first};
    within_ = {first, readings.end()};
  }

  [[nodiscard]] std::optional<SteadyRise> rise(const RiseBar& bar) const {
    const Floors floors = floors_within();
    if (floors.empty() || floors.back() - floors.front() < bar.least) return std::nullopt;
    const double step = step_per_slice(floors);
    const double amount = step * static_cast<double>(slices_ - 1);
    // A few days can each be busier than the last by chance.
    const double least_share = bar.least_share * (slices_ < most_slices ? 2 : 1);
    if (amount < std::max(bar.least, least_share * floors.front()) || !is_even_climb(floors, step) ||
        repeats_or_slackens(floors.back() - amount / 2, step))
      return std::nullopt;
    // The first slice can begin with the warm-up, which is no part of the rise.
    const double start_level = floors[1] - 2 * step;
    const auto is_warm = [&](const FloorReading& reading) { return reading.low >= start_level; };
    const auto warm = std::ranges::find_if(within_, is_warm);
    return SteadyRise{.since = *std::ranges::min_element(warm, within_.end(), {}, &FloorReading::low),
                      .latest = within_.back(),
                      .level = std::min(within_.back().low, floors.back() + 2 * step),
                      .per_second = step / slice_seconds_,
                      .is_lasting = static_cast<double>(slices_) * slice_seconds_ >= bar.lasting_seconds};
  }

 private:
  // None if too much of the stretch went unwatched. Shorter gaps are bridged by a straight line.
  [[nodiscard]] Floors floors_within() const {
    Floors floors(slices_, INFINITY);
    for (const FloorReading& reading : within_) {
      const auto slice = static_cast<size_t>((reading.seconds() - start_) / slice_seconds_);
      double& floor = floors[std::min(slice, slices_ - 1)];
      floor = std::min(floor, reading.low);
    }
    if (std::isinf(floors.front()) || 3 * std::ranges::count(floors, INFINITY) > std::ssize(floors)) return {};
    for (size_t index = 1; index < slices_; ++index) {
      size_t known = index;
      while (std::isinf(floors[known])) ++known;
      floors[index] = floors[index - 1] + (floors[known] - floors[index - 1]) / static_cast<double>(known - index + 1);
    }
    for (size_t index = slices_ - 1; index-- > 0;) floors[index] = std::min(floors[index], floors[index + 1]);
    return floors;
  }

  // Whether the figure has stayed at this level before and come down again, or rose faster just before.
  [[nodiscard]] bool repeats_or_slackens(double level, double step) const {
    Floors floors;
    double slice = -1;
    for (const FloorReading& reading : before_) {
      const double own = std::floor((start_ - reading.seconds()) / slice_seconds_);
      if (std::exchange(slice, own) != own) floors.push_back(reading.low);
      floors.back() = std::min(floors.back(), reading.low);
    }
    if (std::ranges::any_of(floors, [&](double floor) { return floor >= level; })) return true;
    constexpr size_t fewest_slices = 4;
    const double seconds_before = before_.empty() ? 0 : start_ - before_.front().seconds();
    if (floors.size() < fewest_slices || seconds_before < fewest_slices * slice_seconds_) return false;
    floors.erase(floors.begin(), floors.end() - static_cast<std::ptrdiff_t>(std::min(floors.size(), slices_)));
    return least_kept_pace * middle_of(steps_between(floors)) > step;
  }

  size_t slices_;
  double slice_seconds_;
  double start_;
  std::span<const FloorReading> before_;
  std::span<const FloorReading> within_;
};

std::optional<SteadyRise> longest_rise(std::span<const FloorReading> readings, const RiseBar& bar) {
  constexpr double shortest_seconds = 20;
  constexpr double shortening = 0.85;
  constexpr size_t fewest_days = 4;
  double seconds = readings.back().seconds() - readings.front().seconds();
  for (; seconds >= shortest_seconds; seconds *= shortening) {  // NOLINT(cert-flp30-c): no count depends on rounding
    // Slices of whole days each hold a night, whatever the time is now.
    if (const auto days = static_cast<size_t>(seconds / seconds_per_day); days >= fewest_days) {
      const size_t slices = std::min(days, most_slices);
      const size_t days_each = days / slices;
      if (auto rise = SlicedStretch(readings, slices, static_cast<double>(days_each) * seconds_per_day).rise(bar))
        return rise;
    }
    if (auto rise = SlicedStretch(readings, most_slices, seconds / most_slices).rise(bar)) return rise;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SteadyRise> steady_rise_of(std::span<const FloorReading> readings, const RiseBar& bar,
                                         std::optional<double> reached_limit) {
  if (readings.empty()) return std::nullopt;
  const FloorReading& now = readings.back();
  if (now.low - std::ranges::min(readings, {}, &FloorReading::low).low < bar.least) return std::nullopt;
  if (auto rise = longest_rise(readings, bar); rise || !reached_limit) return rise;
  size_t count = readings.size();
  while (count > 1 && readings[count - 2].low >= 0.95 * now.low) --count;
  auto rise = longest_rise(readings.first(count), bar);
  // Filled at once and too small ever since.
  const bool is_start_up = rise && rise->latest.seconds() < std::min(10 * seconds_per_minute, now.seconds() / 5);
  if (!rise || is_start_up || !rise->has_taken_much_of(*reached_limit)) return std::nullopt;
  rise->level = now.low;
  return rise;
}

}  // namespace culprit
