// The sampler needs a lock that a safepoint holds, so on most JDKs it is blind from the moment that one is asked for
// until it ends. The late thread is then the one that was in one piece of code just before each stall, and that used
// the CPU throughout it. What is sampled after the stall is the code that follows the loop.
#include "analysis/jfr/late_thread.h"

namespace culprit {
namespace {

// The sampler visits only a few threads each time, and fails on some.
constexpr double lead_seconds = 0.3;
constexpr double trail_seconds = 0.1;
// The other threads take a moment to stop.
constexpr double settling_seconds = 0.05;

struct LateCandidate {
  LateSuspect suspect;
  size_t stalls_inside = 0;    // during which it was seen running, when every other thread had stopped
  double stalled_seconds = 0;  // for which its CPU time is known
  double cpu_seconds = 0;

  [[nodiscard]] std::optional<double> cpu_share() const {
    return stalled_seconds > 0 ? std::optional(cpu_seconds / stalled_seconds) : std::nullopt;
  }
};

std::vector<TimeRange> recorded_stalls(std::span<const LoggedSafepoint> slow, const GcTimeline& timeline,
                                       const RecordingFacts& recording) {
  if (timeline.clock == LogClock::none || (timeline.clock == LogClock::uptime && !recording.start_time)) return {};
  const double origin = timeline.clock == LogClock::uptime ? recording.start_time.value_or(0) : 0;
  std::vector<TimeRange> stalls;
  for (const LoggedSafepoint& safepoint : slow) {
    const double from = origin + safepoint->start_seconds;
    if (from >= recording.from && from < recording.to)
      stalls.push_back({from, from + safepoint->reaching_seconds.value_or(0)});
  }
  constexpr size_t most_stalls = 200;
  if (stalls.size() > most_stalls) stalls.erase(stalls.begin(), stalls.end() - most_stalls);
  return stalls;
}

// The loop may have begun only a moment before the stall, and then the earlier samples are of what came before it.
std::span<const ThreadEvent* const> last_in_one_method(std::span<const ThreadEvent* const> samples) {
  const auto method_of = [](const ThreadEvent* sample) {
    return sample->stack->frames.at(sample->inlined_frames)->function;
  };
  constexpr size_t enough = 8;
  size_t count = 0;
  while (count < std::min(samples.size(), enough) &&
         method_of(samples[samples.size() - 1 - count]) == method_of(samples.back()))
    ++count;
  return samples.last(count);
}

LateCandidate weigh_late_candidate(const Samples& samples, const std::vector<TimeRange>& stalls,
                                   const BusyThreads& threads) {
  LateCandidate candidate{{.thread = samples.front()->thread, .stalls = stalls.size()}};
  Samples within;
  Samples past;
  for (const TimeRange& stall : stalls) {
    const auto leading = samples_between(samples, stall.from - lead_seconds, stall.to - settling_seconds);
    const auto trailing = samples_between(samples, stall.to - settling_seconds, stall.to + trail_seconds);
    if (leading.empty() && trailing.empty()) continue;
    ++candidate.suspect.stalls_seen;
    candidate.stalls_inside += !leading.empty() && leading.back()->time > stall.from + settling_seconds ? 1 : 0;
    std::ranges::copy(last_in_one_method(leading), std::back_inserter(within));
    if (!trailing.empty()) past.push_back(trailing.front());
    if (const auto cpu = threads.cpu_seconds(samples.front()->thread.id, stall.from, stall.to)) {
      candidate.stalled_seconds += stall.to - stall.from;
      candidate.cpu_seconds += std::min(*cpu, stall.to - stall.from);
    }
  }
  LateSuspect& suspect = candidate.suspect;
  suspect.is_past_loop = within.empty();
  const Samples& telling = suspect.is_past_loop ? past : within;
  if (telling.empty()) return candidate;
  suspect.samples = telling.size();
  suspect.sample = telling.back();
  suspect.loop = frame_shared_by(telling, 0.75);
  // A loop without polls makes no calls but those that are inlined, which older JDKs do not mark. Far down the stack,
  // all samples agree anyway.
  constexpr Depth usual_inlining = 3;
  if (suspect.loop && suspect.loop->depth > std::max<Depth>(usual_inlining, suspect.loop->sample->inlined_frames))
    suspect.loop.reset();
  return candidate;
}

}  // namespace

std::optional<LateSuspect> find_late_thread(std::span<const LoggedSafepoint> slow, const GcTimeline& timeline,
                                            const RecordingFacts& recording) {
  const std::vector<TimeRange> stalls = recorded_stalls(slow, timeline, recording);
  if (stalls.empty()) return std::nullopt;
  const BusyThreads threads(recording);
  std::vector<LateCandidate> candidates;
  double most_cpu = 0;
  for (const auto& entry : threads.samples) {
    LateCandidate candidate = weigh_late_candidate(entry.second, stalls, threads);
    if (candidate.suspect.stalls_seen == 0) continue;
    most_cpu = std::max(most_cpu, candidate.cpu_share().value_or(0));
    candidate.suspect.has_run_throughout = candidate.cpu_share().value_or(1) >= 0.25;
    candidates.push_back(std::move(candidate));
  }
  // On an overloaded host the late thread gets little CPU too, which is part of why it is late.
  std::erase_if(candidates,
                [&](const LateCandidate& one) { return one.cpu_share().value_or(most_cpu) < most_cpu / 3; });
  // Each test is dropped if nobody passes it.
  const auto narrow = [&](auto passes) {
    if (std::ranges::any_of(candidates, passes)) std::erase_if(candidates, std::not_fn(passes));
  };
  narrow([](const LateCandidate& one) { return 2 * one.stalls_inside >= one.suspect.stalls; });
  narrow([](const LateCandidate& one) { return !one.suspect.is_past_loop; });
  narrow([](const LateCandidate& one) { return one.suspect.loop && one.suspect.samples >= 3; });
  if (candidates.empty()) return std::nullopt;

  // The workers of a pool take turns at the same loop.
  Groups<std::pair<Symbol, uint32_t>, std::vector<const LateCandidate*>> by_loop;
  for (const LateCandidate& one : candidates) {
    const auto& loop = one.suspect.loop;
    by_loop[{loop ? loop->frame()->function : Symbol(), loop ? 0 : one.suspect.thread.id}].push_back(&one);
  }
  std::vector<std::pair<size_t, const LateSuspect*>> ranked;
  for (const auto& entry : by_loop) {
    const LateSuspect& suspect =
        std::ranges::max(entry.second, {}, [](const LateCandidate* one) { return one->suspect.stalls_seen; })->suspect;
    size_t seen = 0;
    for (const LateCandidate* one : entry.second) seen += one->suspect.stalls_seen;
    // Where several were in it at once, it is merely what the process does most.
    if (seen <= stalls.size() || entry.second.size() == 1 || suspect.stalls_seen == stalls.size())
      ranked.emplace_back(std::min(seen, stalls.size()), &suspect);
  }
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<size_t, const LateSuspect*>::first);
  if (ranked.empty() || 2 * ranked[0].first < stalls.size() ||
      (ranked.size() > 1 && ranked[0].first < 2 * ranked[1].first))
    return std::nullopt;
  // When the whole host stalls, some thread was running just before by chance.
  const LateSuspect& best = *ranked[0].second;
  return best.samples >= 3 && (best.has_run_throughout || ranked[0].first >= 2) ? std::optional(best) : std::nullopt;
}

}  // namespace culprit
