// `jstat -gc`, `-gcutil` and `-gccause`, with or without `-t`. Counts and times are totals since the JVM started.
//
//   Timestamp   S0     S1     E      O      M     CCS    YGC   YGCT   FGC   FGCT   CGC   CGCT    GCT
//         3.2    - 100.00  60.00  80.60  77.48  45.86     34  0.834     1  0.086     8  0.052  0.972
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_jstat_reader(const ReadContext& context);

}  // namespace culprit
