// Files of /proc and of a cgroup, and the commands that print the same limits. They may be concatenated, and each line
// may have the `PATH:` in front that `grep -H` adds. proc(5) describes the layouts.
//
//   task/*/stat        10 (main) S 1 0 0 0 -1 4194368 3445 0 1 0 12 0 0 0 20 0 828 0 135596 ...
//   task/*/schedstat   /proc/8/task/10/schedstat:6825503 402209 26      (needs the path, which holds the id)
//   status             Tgid: 8   Threads: 833   Cpus_allowed_list: 0-1
//   limits             Max processes             4096                 4096                 processes
//   uptime             1448.47 479.88
//   cpu.stat           nr_periods 1200   nr_throttled 900
//   pids.max           pids.max:4096                                    (a bare number could be anything)
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_proc_reader(const ReadContext& context);

}  // namespace culprit
