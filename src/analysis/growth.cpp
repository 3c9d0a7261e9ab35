#include "analysis/growth.h"

#include <algorithm>
#include <cmath>

namespace culprit {
namespace {

// The loop that a thread runs or, for a worker without a task, the queue that it waits on.
Symbol job_of(const Sighting& thread) {
  const bool is_free_worker =
      thread.has(Mark::worker) && thread.doing() == Doing::idle && !thread.activity->application;
  if (!is_free_worker) return thread.function(thread.activity->entry);
  const auto& frames = thread.thread->frames();
  const auto loop = std::ranges::find(frames, "getTask", &Frame::method);
  return loop != frames.begin() && loop != frames.end() ? (*std::prev(loop))->function : Symbol();
}

}  // namespace

std::optional<double> Births::per_second() const {
  return span_seconds() > 0 ? std::optional(static_cast<double>(count - 1) / span_seconds()) : std::nullopt;
}

bool Births::are_spread_up_to(double now) const {
  const double span = now - first_seconds;
  const double middle = (median_seconds - first_seconds) / span;
  const bool is_ongoing = now - last_seconds <= std::max(2 * longest_gap_seconds, span / 4);
  return longest_gap_seconds <= span / 2 && is_ongoing && middle >= 0.2 && middle <= 0.75;
}

std::optional<Births> births_of(std::vector<double> birth_seconds) {
  if (birth_seconds.empty()) return std::nullopt;
  if (!std::ranges::is_sorted(birth_seconds)) std::ranges::sort(birth_seconds);
  Births births{birth_seconds.front(), birth_seconds[birth_seconds.size() / 2], birth_seconds.back(),
                birth_seconds.size(), 1};
  constexpr double slices = 40;
  constexpr double shortest_wave_seconds = 0.2;
  const double wave_seconds = std::max(births.span_seconds() / slices, shortest_wave_seconds);
  const double mean_gap = births.span_seconds() / std::max(1.0, static_cast<double>(births.count - 1));
  double wave_start = births.first_seconds;
  size_t regular_gaps = 0;
  for (size_t index = 1; index < birth_seconds.size(); ++index) {
    const double gap = birth_seconds[index] - birth_seconds[index - 1];
    births.longest_gap_seconds = std::max(births.longest_gap_seconds, gap);
    regular_gaps += std::abs(gap - mean_gap) < mean_gap / 4 ? 1 : 0;
    if (birth_seconds[index] - wave_start < wave_seconds) continue;
    wave_start = birth_seconds[index];
    ++births.waves;
  }
  births.is_regular = 4 * regular_gaps >= 3 * births.count;
  return births;
}

std::vector<Cohort> cohorts_of(const Series& series) {
  Groups<std::tuple<Symbol, Symbol, bool>, Cohort> cohorts;
  for (const Snapshot& snapshot : series.snapshots) {
    for (const Sighting* thread : snapshot.threads) {
      if (thread->next != nullptr || !thread->thread->is_listed) continue;
      constexpr size_t smallest_family = 3;
      const size_t* family_size = find_in(series.last().family_sizes, thread->family);
      const bool has_family = (family_size != nullptr && *family_size >= smallest_family) || thread->has(Mark::worker);
      const Symbol job = has_family ? job_of(*thread) : thread->function(thread->activity->site());
      Cohort& cohort = cohorts[{has_family ? thread->family : Symbol(), job, thread->thread->is_virtual}];
      (&snapshot == &series.last() ? cohort.alive : cohort.ended).push_back(thread);
      cohort.sizes.resize(series.snapshots.size());
      for (const Sighting* seen = thread; seen != nullptr; seen = seen->previous)
        ++cohort.sizes[seen->snapshot->position];
    }
  }
  std::vector<Cohort> result;
  for (auto& entry : cohorts) result.push_back(std::move(entry.second));
  return result;
}

std::vector<Sightings> owners_of(const Sightings& threads) {
  // Executors often give their workers the same names, so the nth namesake belongs to the nth executor.
  HashMap<Symbol, uint64_t> namesakes;
  return group_by(threads, [&](const Sighting& thread) -> std::pair<Symbol, uint64_t> {
    const bool shares_queue =
        thread.activity->is_at_rest() || (thread.doing() == Doing::awaiting_signal && !thread.has(Mark::worker));
    if (const auto queue = thread.awaited_lock(); queue && shares_queue)
      return {Symbol(), static_cast<uint64_t>(*queue)};
    if (thread.has(Mark::worker)) return {thread.pool, namesakes[thread.thread->name]++};
    return {thread.thread->name, thread.thread->line + static_cast<uint64_t>(thread.key)};
  });
}

}  // namespace culprit
