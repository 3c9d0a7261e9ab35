#pragma once

#include "view/gc_tables.h"

namespace culprit {

// Throws UsageError if the log lacks the clock that the query uses.
TimeRange range_of(const GcQuery& query, const GcTimeline& whole);

}  // namespace culprit
