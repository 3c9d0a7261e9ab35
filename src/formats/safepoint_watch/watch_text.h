// What a live capture saw of the threads that were late for a safepoint. Times are in seconds.
//
//   Safepoint watch: format=1 pid=4242 jvm=17.0.9+9 seconds=9.012 counted_loop_polls=no
//
//   Late thread: "batch-1" nid=4260 id=21 at=1.035 seconds=1.622 ended=yes for=safepoint operation=PrintThreads
//     Spent: user=1.60 kernel=0.00 queued=0.02 blocked=0.00 major_faults=0
//     Running: code=java loop=elimination
//       at com.example.Totals.sum(Totals.java:40) inlined
//       at com.example.Report.run(Report.java:89) compiled at tier 4
//
//   End of safepoint watch
//
// `perhaps` lines name the candidates for a loop that is unplaced, and `No stack:` says why there are no frames.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_safepoint_watch_reader(const ReadContext& context);

}  // namespace culprit
