#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/sighting.h"

namespace culprit {

// Why one thread is taken to wait for another.
enum class Because : uint8_t {
  owns_lock,          // the dump says so
  initialises_class,  // it is inside the initialiser of the awaited class
  // The dump does not say, and these are the likeliest readings:
  started_class,    // it began to initialise the awaited class, and waits for the superclass
  is_in_section,    // it is in the code that the lock guards
  holds_read_lock,  // the same, for a read-write lock, whose readers no dump records
  is_joined,
  runs_task,
  feeds_queue,  // it is in the class whose queue or condition the waiter needs
  loads_value,  // it loads a value for a cache, and so does no thread that could go on
  // Go records no owners at all:
  is_past_lock,      // it is further on in a function in which others wait for the lock
  uses_same_object,  // it is busy in another method of the object that the lock guards
  wants_other_lock,  // it waits for another lock nearby, and nothing else could hold this one
  is_stuck_nearby,   // it is the only goroutine of the package that has been stuck in I/O for as long
  waits_to_write,    // it waits for the write lock, which keeps new readers out
};

struct WaitEdge {
  const Sighting* holder = nullptr;
  Because because = Because::owns_lock;
  std::optional<uint32_t> locking_depth;  // for a goroutine, the holder's frame that seems to have taken the lock

  [[nodiscard]] bool is_certain() const {
    return because == Because::owns_lock || because == Because::initialises_class || because == Because::waits_to_write;
  }
};

// Threads that each wait for the next, and the last for the first.
struct WaitCycle {
  Sightings threads;
  Sightings behind;  // those that wait for the cycle without being on it
  bool is_certain = true;
  bool is_of_locks = true;  // every edge is an owned lock
  bool has_class_init = false;
};

// Who waits for whom in one dump. A thread waits for at most one other, so chains and cycles take linear time.
class WaitGraph {
 public:
  WaitGraph() = default;
  WaitGraph(std::span<const Sighting> threads, const DumpTraits& traits);

  [[nodiscard]] const WaitEdge& edge_of(const Sighting& thread) const { return edges_[index_of(thread)]; }
  // The thread at the end of the chain, which waits for nobody or is on a cycle. It may be the thread itself.
  [[nodiscard]] const Sighting& root_of(const Sighting& thread) const { return *roots_[index_of(thread)]; }
  [[nodiscard]] bool ends_in_cycle(const Sighting& thread) const { return edge_of(root_of(thread)).holder != nullptr; }
  // All that wait for a root, directly or not.
  [[nodiscard]] std::span<const Sighting* const> behind(const Sighting& root) const;
  [[nodiscard]] const std::vector<WaitCycle>& cycles() const { return cycles_; }
  // The threads on cycles of owned locks.
  [[nodiscard]] size_t deadlocked() const;

 private:
  [[nodiscard]] size_t index_of(const Sighting& thread) const { return static_cast<size_t>(&thread - first_); }
  void find_roots(std::span<const Sighting> threads, const DumpTraits& traits);
  void close_cycle(std::span<const Sighting* const> ring, const DumpTraits& traits);

  const Sighting* first_ = nullptr;
  std::vector<WaitEdge> edges_;
  Sightings roots_;
  HashMap<const Sighting*, Sightings> behind_;
  std::vector<WaitCycle> cycles_;
};

}  // namespace culprit
