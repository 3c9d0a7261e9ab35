// The `-Xlog:gc*,safepoint` of JDK 9 and later. A line is any number of decorators and a message. A collection's
// details come first and its summary last, except for the CPU times:
//
//   [1.332s][info][gc,heap     ] GC(3) Tenured: 8480K->11840K(24576K)
//   [1.332s][info][gc,metaspace] GC(3) Metaspace: 6000K(6272K)->6000K(6272K)
//   [1.332s][info][gc          ] GC(3) Pause Young (Allocation Failure) 19M->12M(34M) 23.814ms
//   [1.332s][info][gc,cpu      ] GC(3) User=0.01s Sys=0.00s Real=0.02s
//
// ZGC and Shenandoah print several short pauses for each cycle, and the sizes with the cycle. Generational ZGC puts
// `Y:`, `y:` or `O:` before the message. Only messages are trusted, since tags and levels may be missing.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_unified_gc_reader(const ReadContext& context);

}  // namespace culprit
