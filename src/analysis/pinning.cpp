#include "analysis/pinning.h"

namespace culprit {
namespace {

// The virtual threads that carriers keep mounted from one dump to the next without running.
HashSet<uint64_t> frozen_on_carriers(const Facts& facts) {
  HashSet<uint64_t> ids;
  for (const Series& series : facts.series()) {
    for (const Sighting& carrier : series.last().sightings) {
      const auto& carried = carrier.thread->mount_partner;
      if (carried && !carrier.thread->is_virtual && carrier.stall().is_proven &&
          carrier.previous->thread->mount_partner == carried)
        ids.insert(*carried);
    }
  }
  return ids;
}

bool is_pinned(const Sighting& thread, const HashSet<uint64_t>& frozen, const Facts& facts) {
  if (thread.has(Mark::pinned)) return true;
  if (!monitors_pin(facts)) return thread.doing() == Doing::awaiting_class;
  // Waiting for a monitor, or in `Object.wait`, also keeps the carrier. The dump file of JDK 21 shows no state for it.
  const bool is_in_wait = thread.thread->wait && thread.thread->wait->kind != WaitKind::park;
  return is_in_wait || (thread.doing() == Doing::running && thread.thread->id && frozen.contains(*thread.thread->id));
}

CarrierLoad load_of(const Snapshot& snapshot, const HashSet<uint64_t>& frozen, const Facts& facts) {
  CarrierLoad load{.snapshot = &snapshot, .shows_virtual_stacks = snapshot.dump->traits.lists_virtual_threads};
  for (const Sighting& thread : snapshot.sightings) {
    if (thread.has(Mark::carrier) && !thread.thread->is_virtual) load.carrying.push_back(&thread);
    if (!thread.thread->is_virtual) continue;
    load.shows_virtual_stacks = true;
    load.unstarted += awaits_carrier(thread) ? 1 : 0;
    if (is_pinned(thread, frozen, facts)) load.pinned.push_back(&thread);
  }
  // An idle carrier looks like any fork-join worker. The scheduler's pool is the first, unless the application made one
  // earlier.
  const auto is_carrier = [&](const Sighting& thread) {
    return load.carrying.empty() ? thread.pool.view() == "ForkJoinPool-1-worker-*"
                                 : thread.pool == load.carrying.front()->pool;
  };
  load.carriers = static_cast<size_t>(std::ranges::count_if(snapshot.sightings, is_carrier));
  return load;
}

}  // namespace

bool monitors_pin(const Facts& facts) {
  constexpr int first_release_without = 24;
  return facts.process().runtime.java_release.value_or(0) < first_release_without;
}

std::vector<CarrierLoad> carrier_loads_of(const Facts& facts) {
  const HashSet<uint64_t> frozen = frozen_on_carriers(facts);
  std::vector<CarrierLoad> loads;
  for (const Series& series : facts.series()) {
    for (const Snapshot& snapshot : series.snapshots) loads.push_back(load_of(snapshot, frozen, facts));
  }
  return loads;
}

Pin find_pin(const Stack& stack, const Activity& activity, std::span<const uint32_t> monitor_depths,
             const Facts& facts) {
  for (Depth depth = activity.call.value_or(0); depth < stack.frames.size(); ++depth) {
    const Frame& frame = *stack.frames[depth];
    const bool holds_monitor = std::ranges::count(monitor_depths, depth) > 0 ||
                               has_any(facts.activities().of(frame).marks, Mark::holds_monitor);
    if (holds_monitor && monitors_pin(facts)) return {PinCause::monitor, depth};
    if (frame.method() == "<clinit>") return {PinCause::class_initialiser, depth};
    const bool calls_back = depth > activity.call && frame.kind == FrameKind::native_method;
    if (calls_back && !frame.class_name().ends_with(".Continuation")) return {PinCause::native_frame, depth};
  }
  return {};
}

std::vector<uint32_t> monitor_depths_of(const Sighting& thread, const Process& process) {
  std::vector<uint32_t> depths;
  for (const HeldLock& held : thread.thread->held) {
    if (held.depth) depths.push_back(*held.depth);
  }
  for (const PinTrace* trace : process.pin_traces) {
    for (const uint32_t traced : trace->monitor_depths) {
      const auto& frames = thread.thread->frames();
      const auto found = std::ranges::find(frames, trace->listing->stack->frames[traced]);
      if (found != frames.end()) depths.push_back(static_cast<uint32_t>(found - frames.begin()));
    }
  }
  return depths;
}

}  // namespace culprit
