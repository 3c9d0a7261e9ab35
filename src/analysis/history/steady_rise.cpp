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
      : readings_(readings),
        slices_(slices),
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
    // The first slice can begin with the warm-up, which is no part of the rise.
    const double start_level = floors[1] - 2 * step;
    if (amount < std::max(bar.least, least_share * floors.front()) || !is_even_climb(floors, step) ||
        amount < usual_swing(floors) / 2 || has_come_down_from(floors.back() - amount / 2) || was_faster_before(step) ||
        (!bar.is_read_seldom && is_in_few_jumps({floors[1] - step, floors.back()})))
      return std::nullopt;
    const auto is_warm = [&](const FloorReading& reading) { return reading.low >= start_level; };
    const auto warm = std::ranges::find_if(within_, is_warm);
    return SteadyRise{.since = *std::ranges::min_element(warm, within_.end(), {}, &FloorReading::low),
                      .latest = within_.back(),
                      .level = std::min(within_.back().low, floors.back() + 2 * step),
                      .per_second = step / slice_seconds_,
                      .is_lasting = static_cast<double>(slices_) * slice_seconds_ >= bar.lasting_seconds};
  }

 private:
  [[nodiscard]] size_t slice_of(const FloorReading& reading) const {
    return std::min(static_cast<size_t>((reading.seconds() - start_) / slice_seconds_), slices_ - 1);
  }

  // None if too much of the stretch went unwatched. Shorter gaps are bridged by a straight line.
  [[nodiscard]] Floors floors_within() const {
    Floors floors(slices_, INFINITY);
    for (const FloorReading& reading : within_) {
      double& floor = floors[slice_of(reading)];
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

  // How far the figure goes above its floor. Where that is far, the floor itself wanders by chance.
  [[nodiscard]] double usual_swing(const Floors& floors) const {
    std::vector<double> swings(slices_);
    for (const FloorReading& reading : within_) {
      const size_t slice = slice_of(reading);
      swings[slice] = std::max(swings[slice], reading.low - floors[slice]);
    }
    return middle_of(swings);
  }

  // A pool that keeps its highest size grows with each record of the load, and a few records can fall in line.
  [[nodiscard]] bool is_in_few_jumps(Extent rise) const {
    const double amount = rise.high - rise.low;
    double in_small_steps = 0;
    double floor = rise.high;
    for (auto reading = within_.rbegin(); reading != within_.rend(); ++reading) {
      const double earlier = std::max(std::min(floor, reading->low), rise.low);
      in_small_steps += std::min(std::exchange(floor, earlier) - earlier, amount / 10);
    }
    return in_small_steps < 0.75 * amount;
  }

  // Whether it has stayed at this level for a whole slice before, as in a weekly cycle.
  [[nodiscard]] bool has_come_down_from(double level) const {
    double slice = -1;
    double floor = -INFINITY;
    for (const FloorReading& reading : before_) {
      const double own = std::floor((start_ - reading.seconds()) / slice_seconds_);
      if (std::exchange(slice, own) != own && std::exchange(floor, INFINITY) >= level) return true;
      floor = std::min(floor, reading.low);
    }
    return floor >= level;
  }

  // Any short part of a curve that flattens looks straight, so this looks three times as far back.
  [[nodiscard]] bool was_faster_before(double step) const {
    const double seconds = std::min(3 * static_cast<double>(slices_) * slice_seconds_,
                                    readings_.back().seconds() - readings_.front().seconds());
    Floors floors = SlicedStretch(readings_, most_slices, seconds / most_slices).floors_within();
    if (floors.empty()) return false;
    floors.resize(most_slices / 2 + 1);
    return least_kept_pace * step_per_slice(floors) / (seconds / most_slices) > step / slice_seconds_;
  }

  std::span<const FloorReading> readings_;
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
  const double span = readings.back().seconds() - readings.front().seconds();
  for (int round = 0;; ++round) {
    const double seconds = span * std::pow(shortening, round);
    if (seconds < shortest_seconds) return std::nullopt;
    // Slices of whole days each hold a night, whatever the time is now.
    if (const auto days = static_cast<size_t>(seconds / seconds_per_day); days >= fewest_days) {
      const size_t slices = std::min(days, most_slices);
      const size_t days_each = days / slices;
      if (auto rise = SlicedStretch(readings, slices, static_cast<double>(days_each) * seconds_per_day).rise(bar))
        return rise;
    }
    if (auto rise = SlicedStretch(readings, most_slices, seconds / most_slices).rise(bar)) return rise;
  }
}

}  // namespace

std::optional<SteadyRise> steady_rise_of(std::span<const FloorReading> readings, const RiseBar& bar,
                                         std::optional<double> reached_limit) {
  if (readings.empty()) return std::nullopt;
  const FloorReading& now = readings.back();
  if (now.low - std::ranges::min(readings, {}, &FloorReading::low).low < bar.least) return std::nullopt;
  if (auto rise = longest_rise(readings, bar); rise || !reached_limit) return rise;
  // Collections slow the process down well before the heap is full, and the leak with it.
  for (const double part : {0.95, 0.85, 0.75}) {
    while (readings.size() > 1 && readings[readings.size() - 2].low >= part * now.low)
      readings = readings.first(readings.size() - 1);
    auto rise = longest_rise(readings, bar);
    // Filled at once and too small ever since.
    const bool is_start_up = rise && rise->latest.seconds() < std::min(10 * seconds_per_minute, now.seconds() / 5);
    if (!rise || is_start_up || !rise->has_taken_much_of(*reached_limit)) continue;
    rise->level = now.low;
    return rise;
  }
  return std::nullopt;
}

}  // namespace culprit
