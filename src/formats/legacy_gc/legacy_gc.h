// The GC logs of JDK 8 and earlier. A pause is a bracket that may hold further brackets and span many lines:
//
//   2030-01-01T10:00:00.064+0000: 0.551: [GC (Allocation Failure) 0.551: [ParNew: 11072K->11072K(11072K), 0.00001 secs]
//   0.551: [CMS (concurrent mode failure): 23924K->11616K(24576K), 0.01865 secs] 34996K->11616K(35648K),
//   [Metaspace: 2842K->2842K(1056768K)], 0.01871 secs] [Times: user=0.00 sys=0.00, real=0.02 secs]
//
// Concurrent phases, the application and `-XX:+Print...` details all print into the middle of it. G1 gives the sizes
// after the bracket has closed, in `[Eden: ... Heap: 17.2M(256.0M)->3.7M(13.0M)]`.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_legacy_gc_reader(const ReadContext& context);

}  // namespace culprit
