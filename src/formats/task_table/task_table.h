// The thread listings of `top -H` and `ps -L`. Columns are found by their titles, so any choice of them will do.
//
//   top - 23:03:32 up 23 min,  0 user,  load average: 28.83, 29.89, 21.92
//   %Cpu(s): 88.0 us, 12.0 sy,  0.0 ni,  0.0 id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st
//       PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND
//        11 app       20   0 3047068  88260  19820 S   0.0   0.4   0:00.00 GC Thread#0
//
//   UID          PID    PPID     LWP  C NLWP STIME TTY          TIME CMD
//   app            8       1      10  0  812 23:02 ?        00:00:00 /usr/bin/java -Xmx128m ...
//
// In `top -H` the PID column is the thread's id. Arguments are never kept: they hold secrets.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_task_table_reader(const ReadContext& context);

}  // namespace culprit
