// What `-Djdk.tracePinnedThreads` prints on JDK 19 to 23, once for each distinct stack that parks while pinned:
//
//   VirtualThread[#35,request-0]/runnable@ForkJoinPool-1-worker-1 reason:MONITOR
//       java.base/java.lang.VirtualThread$VThreadContinuation.onPinned(VirtualThread.java:199)
//       com.example.TokenClient.fetch(TokenClient.java:10) <== monitors:1
//
// Early builds of 21 open with the carrier instead: `Thread[#31,ForkJoinPool-1-worker-1,5,CarrierThreads]`.
// With `=short`, only the frames that hold monitors are printed.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_pinned_trace_reader(const ReadContext& context);

}  // namespace culprit
