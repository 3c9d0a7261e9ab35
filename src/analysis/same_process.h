#pragma once

#include <optional>

#include "model/incident.h"

namespace culprit {

// How well a dump without a fingerprint fits a process, or nothing if it cannot be of that process. Higher is better.
std::optional<double> fit_of(const ThreadDump& dump, const Process& process);

// How many seconds a JVM that started at this time is from being the process. Nothing if the process has no start time.
std::optional<double> start_mismatch(Timestamp start, const Process& process);

// Whether the process cannot be the one of this recording, whose run no other recording has been of so far.
bool is_other_than_recorded(const Process& process, const VmReport& report);

}  // namespace culprit
