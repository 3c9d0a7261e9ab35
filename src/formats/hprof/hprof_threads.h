#pragma once

#include "formats/format.h"
#include "formats/hprof/linker.h"
#include "heap/heap_dump.h"

namespace culprit {

// Fills the dump's threads from its stack traces and `Thread` objects, and the report's version and errors.
void recover_threads(const Outline& outline, const SortedRoots& roots, const ReadContext& context, HeapDump& dump,
                     VmReport& report);

}  // namespace culprit
