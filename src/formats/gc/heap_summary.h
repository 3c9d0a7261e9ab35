#pragma once

#include <optional>

#include "input/lines.h"
#include "model/vm_report.h"

namespace culprit {

// Reads a line of the heap summary that `GC.heap_info`, `kill -3` and crash logs print. A new summary replaces the
// last.
//
//    garbage-first heap   total 32768K, used 1193K [0x00000000fe000000, 0x0000000100000000)
//    ParOldGen       total 87552K, used 1168K [...)
//    ZHeap           used 10M, capacity 64M, max capacity 64M
//    Metaspace       used 73K, committed 320K, reserved 1114112K
bool read_heap_summary(const Line& line, std::optional<HeapReading>& heap);

// Reads a row of `VM.flags -all` or of a crash log: `size_t MaxHeapSize = 33554432 {product} {command line}`.
bool read_flag_row(std::string_view text, VmFlags& flags);

}  // namespace culprit
