#include "analysis/jfr/recorded_spins.h"

namespace culprit {
namespace {

// The last samples, as far back as they have the same nearest frame of the application, called from the same place.
std::span<const ThreadEvent* const> final_run_of(const Samples& samples, double not_before, Activities& activities) {
  const auto place_of = [&](const ThreadEvent* sample) {
    const auto& frames = sample->stack->frames;
    const Depth depth = site_in(*sample->stack, activities).value_or(0);
    // A deep recursion fills the whole of a recorded stack, which then shows only the library that it is in.
    if (activities.of(*frames[depth]).is_jdk() &&
        activities.of(*sample->stack, ThreadState::runnable, std::nullopt).has(Mark::spin_prone))
      return std::pair<Symbol, const Frame*>();
    return std::pair(frames[depth]->function, depth + 1 < frames.size() ? frames[depth + 1] : nullptr);
  };
  // The sampler fails on some stacks, but not for this long on a thread that always runs.
  constexpr double longest_silence_seconds = 5;
  const auto place = place_of(samples.back());
  size_t count = 1;
  for (; count < samples.size(); ++count) {
    const ThreadEvent* sample = samples[samples.size() - 1 - count];
    if (sample->time < not_before || samples[samples.size() - count]->time - sample->time > longest_silence_seconds ||
        place_of(sample) != place)
      break;
  }
  return std::span(samples).last(count);
}

}  // namespace

std::vector<RecordedSpin> spins_in(const RecordingFacts& recording, Activities& activities, double least_seconds) {
  if (recording.seconds < least_seconds) return {};
  const BusyThreads threads(recording);
  // A thread that waits for anything is between two pieces of work.
  HashMap<uint32_t, double> last_waits;
  for (const RecordingPart* part : recording.parts) {
    for (const TimedEvent& wait : part->waits)
      last_waits[wait.thread.id] = std::max(last_waits[wait.thread.id], wait.end());
  }
  std::vector<RecordedSpin> spins;
  for (const auto& [id, samples] : threads.samples) {
    constexpr double recent_seconds = 3;
    if (samples.back()->time < recording.to - recent_seconds) continue;
    const auto run = final_run_of(samples, last_waits[id], activities);
    const double seconds = run.back()->time - run.front()->time;
    constexpr size_t fewest_samples = 50;
    if (seconds < least_seconds || run.size() < fewest_samples) continue;
    const auto share = threads.core_share(id, run.front()->time, run.back()->time);
    const auto shared = frame_shared_by(run, 0.9);
    if (share >= 0.5 && shared) spins.push_back({*shared, seconds, share.value_or(0), run.size()});
  }
  return spins;
}

}  // namespace culprit
