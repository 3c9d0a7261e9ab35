// Counters of the Go runtime, in Prometheus's text format or by their names in `runtime/metrics`:
//
//   go_threads 603
//   go_goroutines{instance="web-1:9100"} 1.2e+06 1798794000000       (a time in milliseconds may follow)
//   /sched/threads/total:threads 603
//
// A name that comes again opens the next scrape. Each `job`, `instance` and `pod` is a process of its own.
#pragma once

#include "formats/format.h"

namespace culprit {

std::unique_ptr<LineFormat> make_metrics_reader(const ReadContext& context);

}  // namespace culprit
