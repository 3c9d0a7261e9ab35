#pragma once

#include <string>
#include <vector>

#include "model/incident.h"

namespace culprit {

enum class MarkKind : uint8_t {
  jvm_threads,
  gc_log,
  heap_dump,
  recording,
  history,
  go_start,
  go_first_task,
  go_pid,
  go_unnamed
};

// What tells whether two processes, whose evidence was read apart, are one. With an equal mark they may be. With marks
// of one kind and none equal, they are not.
using ProcessMark = std::pair<MarkKind, std::string>;

std::vector<ProcessMark> marks_of(const Process& process);

// From the first dump of a Go process to its last. In one run, the highest goroutine id rises with the time.
struct GoStretch {
  uint64_t first_id = 0;
  uint64_t last_id = 0;
  std::optional<double> from;
  std::optional<double> to;
};

std::optional<GoStretch> go_stretch_of(const Process& process);

// Whether it takes this many runs to lay the stretches end to end.
bool are_of_many_runs(std::vector<GoStretch> stretches, size_t many);

}  // namespace culprit
