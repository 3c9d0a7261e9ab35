#pragma once

#include <optional>

#include "analysis/facts.h"
#include "analysis/jfr/recording_facts.h"

namespace culprit {

// What a recording shows of objects that wait to be finalized.
struct RecordedFinalizers {
  const CountReading* latest = nullptr;  // of the class that has the most such objects
  const CountReading* first = nullptr;
  // Of the final stretch of the recording, the share that the finalizer thread spent in `finalize` methods.
  double busy_share = 0;
  double time = 0;
  const Stack* stack = nullptr;  // where it spent most of it
  Depth action = 0;              // the `finalize` frame in that stack
  Doing doing = Doing::running;
};

RecordedFinalizers finalizers_in(const RecordingFacts& recording, Activities& activities);

// The counts include objects that are alive, so it takes a finalizer thread that never rests to make them a backlog.
bool is_backlog(const RecordedFinalizers& finalizers, const MemoryFacts& memory);

}  // namespace culprit
