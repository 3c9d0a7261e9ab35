// What GODEBUG=gctrace=1 and GODEBUG=schedtrace=N print. The `runtime` package's documentation describes both.
//
//   gc 7 @2.216s 1%: 0.15+1.3+0.003 ms clock, 0.3+0.04/0.7/0+0.007 ms cpu, 6->7->3 MB, 7 MB goal, 2 P (forced)
//   SCHED 4009ms: gomaxprocs=2 idleprocs=2 threads=403 spinningthreads=0 idlethreads=1 runqueue=0 [0 0]
//
// A collection has two short pauses with concurrent marking in between. Its sizes are the heap at its start and end,
// and what was live; `MB` means MiB. The CPU time of marking is split into assists, background work and idle time.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_runtime_trace_reader(const ReadContext& context);

}  // namespace culprit
