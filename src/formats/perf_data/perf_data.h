#pragma once

#include "formats/format.h"
#include "formats/perf_data/perf_counters.h"

namespace culprit {

GcCounters gc_counters_of(const PerfCounters& counters, double ticks_per_second);

bool is_perf_data(std::string_view head);
void read_perf_data(Source& source, const ReadContext& context);

}  // namespace culprit
