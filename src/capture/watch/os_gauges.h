// The figures of a history that /proc and the cgroups give.
#pragma once

#include "capture/target.h"
#include "model/history.h"

namespace culprit {

// A field of /proc/PID/stat, numbered as in proc(5), from the fourth on.
std::optional<uint64_t> stat_number(std::string_view stat, int field);
double ticks_to_seconds(uint64_t ticks);

// Threads, memory, CPU time and throttling, and the limits on them and on open files.
void read_os_gauges(const Target& target, std::string_view stat, bool is_go, WatchSample& sample);

std::optional<double> count_open_files(const Target& target);

}  // namespace culprit
