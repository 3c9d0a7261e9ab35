#pragma once

#include <vector>

#include "model/incident.h"

namespace culprit {

// Sorts the evidence by the process, and the run of it, that it describes. In doubt evidence is kept apart:
// two processes in one series would show growth and stalls that never happened.
std::vector<Process> separate_processes(const Incident& incident);

// A run of a history stands alone. It must have a sample.
Process process_of(const WatchedRun& run);

}  // namespace culprit
