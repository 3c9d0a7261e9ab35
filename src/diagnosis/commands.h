// The commands that collect more evidence, as they are spelled for the process's runtime.
#pragma once

#include <string>

#include "analysis/facts.h"

namespace culprit {

// The process id, or `PID` when the evidence does not hold it.
std::string pid_of(const Facts& facts);
// For a process that culprit has captured from, which may have no JDK beside it.
std::optional<std::string> capture_command(const Facts& facts, std::string_view options);

// Three dumps with lock owners, ten seconds apart.
std::string dump_series_command(const Facts& facts);
// A dump that lists virtual threads.
std::string virtual_dump_command(const Facts& facts);
// Whether the runtime has Flight Recorder, as far as the evidence shows.
bool has_flight_recorder(const Facts& facts);

}  // namespace culprit
