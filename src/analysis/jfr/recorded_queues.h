#pragma once

#include <optional>
#include <vector>

#include "analysis/jfr/crowding.h"

namespace culprit {

// What the holder of a lock was doing while the others waited.
struct RecordedHolder {
  RecordedThread thread;
  double time = 0;
  const Stack* stack = nullptr;
  std::optional<EventKind> wait;  // none if it was running
  Symbol peer;
  std::optional<Depth> locking;  // where it took the lock
  bool is_named = false;         // by the waiters' own events; else inferred
};

// The waits for locks of one class, in one method.
struct RecordedQueue {
  std::vector<const TimedEvent*> waits;
  const TimedEvent* longest = nullptr;
  Depth depth = 0;  // of the frame that asks for the lock, in the longest wait
  Crowding crowding;

  [[nodiscard]] const Frame* frame() const { return longest->stack->frames[depth]; }
};

// Those in which threads waited for a second or more in all, the most crowded first.
std::vector<RecordedQueue> queues_in(const RecordingFacts& recording, Activities& activities);

std::optional<RecordedHolder> holder_of(const RecordedQueue& queue, const RecordingFacts& recording,
                                        Activities& activities);

// What a thread was waiting for, by the event and its stack.
Doing doing_in(EventKind kind, const Stack& stack, Activities& activities);

}  // namespace culprit
