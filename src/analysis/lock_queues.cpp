#include "analysis/lock_queues.h"

namespace culprit {

std::pair<Symbol, Symbol> LockQueue::identity() const {
  const Activity& activity = *waiter->activity;
  return {waiter->thread->wait ? waiter->thread->wait->class_name : Symbol(),
          waiter->function(activity.caller ? activity.caller : activity.call)};
}

bool is_queued(const Sighting& thread) {
  const bool awaits_loader =
      thread.doing() == Doing::awaiting_future && thread.snapshot->waits.edge_of(thread).holder != nullptr;
  return (thread.doing() == Doing::locking || thread.doing() == Doing::awaiting_class || awaits_loader) &&
         !thread.has(Mark::carrier);
}

std::vector<LockQueue> lock_queues_of(const Snapshot& snapshot) {
  const WaitGraph& waits = snapshot.waits;

  const Sightings queued = those(
      snapshot.threads, [&](const Sighting& thread) { return is_queued(thread) && !waits.ends_in_cycle(thread); });
  // A chain can end in a thread that waits for a lock without an owner. Then the lock is what they all have in common.
  const auto end_of_chain = [&](const Sighting& thread) -> std::tuple<const Sighting*, LockId, const Frame*> {
    const Sighting& root = waits.root_of(thread);
    if (!is_queued(root)) return {&root, LockId{}, nullptr};
    return {nullptr, root.awaited_lock().value_or(LockId{}), root.awaited_lock() ? nullptr : root.site()};
  };
  std::vector<LockQueue> queues;
  for (Sightings& waiters : group_by(queued, end_of_chain)) {
    const Sighting* holder = std::get<0>(end_of_chain(*waiters.front()));
    const Sightings direct =
        those(waiters, [&](const Sighting& thread) { return waits.edge_of(thread).holder == holder; });
    if (direct.empty()) continue;
    const auto by_site = group_by(direct, [](const Sighting& thread) { return thread.site(); });
    queues.push_back({holder, by_site.front().front(), std::move(waiters)});
  }
  return queues;
}

}  // namespace culprit
