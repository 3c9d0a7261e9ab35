#pragma once

#include <optional>

#include "model/incident.h"

namespace culprit {

// How well a dump without a fingerprint fits a process, or nothing if it cannot be of that process. Higher is better.
std::optional<double> fit_of(const ThreadDump& dump, const Process& process);

}  // namespace culprit
