// The counters that HotSpot keeps in /tmp/hsperfdata_USER/PID. A prologue of 32 bytes (magic, byte order, version, ...,
// the offset of the first entry, the number of entries) is followed by entries of the form
//
//   u4 length, u4 name offset, u4 vector length, u1 type, u1 flags, u1 units, u1 variability, u4 data offset
//
// with offsets from the entry's start. Type `J` is a number, and `B` a string. Times are in ticks of
// sun.os.hrt.frequency.
#pragma once

#include "formats/format.h"

namespace culprit {

bool is_perf_data(std::string_view head);
void read_perf_data(Source& source, const ReadContext& context);

}  // namespace culprit
