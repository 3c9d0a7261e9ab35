// The javacore of OpenJ9 and IBM Java. Every line opens with a tag, and most sections are not about threads:
//
//   3XMTHREADINFO      "debit-1" J9VMThread:0x3A7D800, omrthread_t:0x2AE3946, java/lang/Thread:0xE371C670, state:B
//   3XMJAVALTHREAD            (java/lang/Thread getId:0x10A, isDaemon:true)
//   3XMTHREADINFO1            (native thread ID:0x7BD, native priority:0x5, ...)
//   3XMCPUTIME               CPU usage total: 6.563908830 secs, current category="Application"
//   3XMTHREADBLOCK     Blocked on: com/example/Journal@0xE2297D10 Owned by: "credit-1" (J9VMThread:0x3074D00, ...)
//   4XESTACKTRACE                at com/example/Ledger.debit(Ledger.java:41(Compiled Code))
//   5XESTACKTRACE                   (entered lock: com/example/Account@0xE0A12B70, entry count: 1)
//
// Before Java 6 R2.6 the waits are only in the LOCKS section, and the current thread is listed twice.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_javacore_reader(const ReadContext& context);

}  // namespace culprit
