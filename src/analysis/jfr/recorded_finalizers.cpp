#include "analysis/jfr/recorded_finalizers.h"

#include "analysis/jfr/busy_threads.h"
#include "analysis/jfr/recorded_queues.h"

namespace culprit {
namespace {

std::optional<Depth> depth_of_finalize(const Stack& stack) {
  const auto found = std::find_if(stack.frames.rbegin(), stack.frames.rend(),
                                  [](const Frame* frame) { return frame->method() == "finalize"; });
  return found == stack.frames.rend() ? std::nullopt
                                      : std::optional(static_cast<Depth>(stack.frames.rend() - found - 1));
}

void find_finalizer_work(const RecordingFacts& recording, Activities& activities, RecordedFinalizers& found) {
  const double since = std::max(recording.unbroken_since, recording.to - seconds_per_minute);
  if (recording.to <= since) return;
  const auto is_finalizing = [&](const auto& event) {
    return event.thread.name.view() == "Finalizer" && event.time >= since && depth_of_finalize(*event.stack);
  };
  const auto note = [&](const auto& event, Doing doing) {
    found.time = event.time;
    found.stack = event.stack;
    found.action = depth_of_finalize(*event.stack).value_or(0);
    found.doing = doing;
  };
  Groups<const Stack*, std::pair<double, const TimedEvent*>> waits;
  double waited = 0;
  for (const TimedEvent* wait : recording.rows(&RecordingPart::waits, is_finalizing)) {
    waits[wait->stack] = {waits[wait->stack].first + wait->seconds, wait};
    waited += wait->seconds;
  }
  const Samples samples = recording.rows(&RecordingPart::samples, is_finalizing);
  const double running_share =
      samples.empty() ? 0
                      : BusyThreads(recording).core_share(samples.back()->thread.id, since, recording.to).value_or(0);
  const double waiting_share = waited / (recording.to - since);
  found.busy_share = std::min(1.0, waiting_share + running_share);
  if (const auto* longest = heaviest_in(waits, [](const auto& sum) { return sum.first; });
      longest != nullptr && waiting_share >= running_share) {
    const TimedEvent& wait = *longest->second.second;
    note(wait, doing_in(wait.kind, *wait.stack, activities));
  } else if (const auto shared = frame_shared_by(samples, 0.5)) {
    note(*shared->sample, Doing::running);
  }
}

}  // namespace

RecordedFinalizers finalizers_in(const RecordingFacts& recording, Activities& activities) {
  RecordedFinalizers found;
  Groups<Symbol, std::pair<const CountReading*, const CountReading*>> classes;
  for (const CountReading* reading : recording.rows(&RecordingPart::finalizables)) {
    auto& [first, latest] = classes[reading->class_name];
    if (first == nullptr) first = reading;
    latest = reading;
  }
  if (const auto* most = heaviest_in(classes, [](const auto& readings) { return readings.second->count; }))
    std::tie(found.first, found.latest) = most->second;
  find_finalizer_work(recording, activities, found);
  return found;
}

bool is_backlog(const RecordedFinalizers& finalizers, const MemoryFacts& memory) {
  if (finalizers.stack == nullptr || finalizers.busy_share < 0.75) return false;
  const bool fills_heap = memory.is_heap_full() || memory.thrashing || (memory.heap && memory.heap->growth);
  if (finalizers.latest == nullptr) return fills_heap;
  constexpr uint64_t many = 1000;
  constexpr uint64_t very_many = 20'000;
  const uint64_t count = finalizers.latest->count;
  const bool has_grown = count >= finalizers.first->count + finalizers.first->count / 2;
  return count >= very_many || (count >= many && (fills_heap || has_grown));
}

}  // namespace culprit
