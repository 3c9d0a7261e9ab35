#pragma once

#include <vector>

#include "analysis/jfr/recording_facts.h"

namespace culprit {

// A place in the code that starts threads, with what became of those that it started during the recording.
struct StartSite {
  const Stack* stack = nullptr;  // the commonest
  Depth depth = 0;               // of the frame that starts them
  // Other stacks can pass through the same frame, and start threads that do end. These are the first frames in which it
  // differs from the commonest of those, and from all of them.
  std::optional<Depth> fork;
  std::optional<Depth> last_fork;
  const ThreadEvent* latest = nullptr;
  size_t started = 0;
  size_t ended = 0;
  std::vector<const ThreadEvent*> survivors;  // have outlived those that ended; oldest first
  // Threads with names like theirs that were started before the recording, and ended in it after a long life.
  size_t elders_ended = 0;

  [[nodiscard]] size_t alive() const { return started - ended; }
  [[nodiscard]] const Frame* frame() const { return stack->frames[depth]; }
};

// Those with the most survivors first. None if the ends of threads were not recorded.
std::vector<StartSite> start_sites_of(const RecordingFacts& recording, Activities& activities);

}  // namespace culprit
