#pragma once

#include "analysis/facts.h"
#include "view/table.h"

namespace culprit {

// The key figures of a stretch of log, or without one those that the JVM's counters give.
void fill_gc_summary(Table& table, const GcTimeline& timeline, const Facts& facts);

}  // namespace culprit
