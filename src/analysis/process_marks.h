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

}  // namespace culprit
