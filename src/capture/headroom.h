// What a process has left before it hits a limit. Asking a JVM for anything costs it threads and memory.
#pragma once

#include "capture/target.h"

namespace culprit {

// The least that any level of its cgroups has left. `labels` come before the figures in use.
double spare_in_cgroups(const Target& target, std::string_view limit_name, std::string_view use_name,
                        std::initializer_list<std::string_view> labels);

// How many more threads it can start, by its cgroups, its own limits and the kernel's.
double spare_threads(const Target& target);

// How many cores it can use at once, by its affinity and its quota.
double usable_cores(const Target& target);

// What its cgroups have left, with the page cache counted as free.
double spare_memory_bytes(const Target& target);

}  // namespace culprit
