// JVM thread dumps as lines of text. All dialects share one layout, a header per thread with its frames and locks
// below, so one reader takes them all:
//
//   2027-01-01 22:48:38
//   Full thread dump OpenJDK 64-Bit Server VM (21.0.10+7 mixed mode, sharing):
//
//   "debit-1" #21 [3727] prio=5 cpu=0.62ms elapsed=2.09s tid=0x00007f22a00a7190 nid=3727 waiting for monitor entry
//      java.lang.Thread.State: BLOCKED (on object monitor)
//           at com.example.Ledger.debit(Ledger.java:41)
//           - waiting to lock <0x00000000ffd19258> (a com.example.Journal)
//           - locked <0x00000000ffd19248> (a com.example.Account)
//
//   JNI global refs: 4, weak refs: 0
//
// `cpu=` and `elapsed=` came with JDK 11, and `#21` with JDK 8. Only HotSpot and Android mark the end of a dump.
// thread_header.h lists the other dialects; JConsole opens a thread with `Name: ` and prints frames without `at`.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_thread_text_reader(const ReadContext& context);

}  // namespace culprit
