// pprof's binary form: one protocol buffer, usually in gzip. profile.proto in the pprof project defines it.
//
//   Profile    1 sample_type, 2 sample, 4 location, 5 function, 6 string_table, 9 time_nanos, 10 duration_nanos
//   Sample     1 location_id (innermost first), 2 value (one for each sample type), 3 label
//   Location   1 id, 4 line (several where calls were inlined, innermost first)
//
// Every name is an index into the string table, which Go writes last, so a file that is cut short says nothing.
#pragma once

#include "formats/format.h"

namespace culprit {

bool is_pprof(std::string_view head);

void read_pprof(Source& source, const ReadContext& context);

}  // namespace culprit
