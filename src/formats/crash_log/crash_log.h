// HotSpot's hs_err_pidN.log. Its opening comment, which the JVM also prints to its output, gives the cause; sections
// for the current thread, all threads, the heap and the flags follow.
//
//   # A fatal error has been detected by the Java Runtime Environment:
//   #  SIGSEGV (0xb) at pc=0x00007f1191dfe510, pid=22827, tid=22829
//   # Problematic frame:
//   # C  [libcodec.so+0x1139]  decode+0x10
//
//   Java Threads: ( => current thread )
//   =>0x00007f118c017f70 JavaThread "main" [_thread_in_vm, id=22829, stack(...)]
//
// The command line and the environment are in it too, and are never kept.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_crash_log_reader(const ReadContext& context);

}  // namespace culprit
