#pragma once

#include "analysis/gc_runs.h"

namespace culprit {

struct GoProcesses {
  std::vector<Process> processes;
  HashSet<const void*> evidence;  // every dump, log and sample that is theirs
};

// Sorts the evidence of Go processes by process and moment, with the /proc files that lie beside it.
GoProcesses separate_go_processes(const Incident& incident, const std::vector<GcRun>& runs);

}  // namespace culprit
