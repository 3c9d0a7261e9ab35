#pragma once

#include <vector>

#include "analysis/series.h"

namespace culprit {

// The threads that one holder keeps waiting, in one dump.
struct LockQueue {
  const Sighting* holder = nullptr;  // at the end of the chain; none when the dump shows no owner
  const Sighting* waiter = nullptr;  // a typical one of those that wait for the holder itself
  Sightings waiters;                 // directly or not

  // Equal for the queue at the same lock in other dumps, where its address may differ.
  [[nodiscard]] std::pair<Symbol, Symbol> identity() const;
};

// Waiting for a lock, a class's initialiser, or a value that one other thread is loading.
bool is_queued(const Sighting& thread);

// Longest first. Threads behind a cycle are left out, and so are idle ones that take turns to wait for work.
std::vector<LockQueue> lock_queues_of(const Snapshot& snapshot);

}  // namespace culprit
