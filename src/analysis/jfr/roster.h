#pragma once

#include <optional>

#include "model/incident.h"

namespace culprit {

// For a recording with no thread dump: the platform threads that it has events of and that did not end, as a
// dump without stacks. It gives the rules that look at the present a moment to look at.
std::optional<ThreadDump> roster_of_recording(const Process& process, Dictionary& dictionary);

}  // namespace culprit
