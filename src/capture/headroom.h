// What a process has left before it hits a limit. Asking a JVM for anything costs it threads and memory.
#pragma once

#include "capture/target.h"

namespace culprit {

// How many more threads it can start, by its cgroups, its own limits and the kernel's.
double spare_threads(const Target& target);

// What its cgroups have left, with the page cache counted as free.
double spare_memory_bytes(const Target& target);

}  // namespace culprit
