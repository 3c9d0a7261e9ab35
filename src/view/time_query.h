#pragma once

#include <string>

#include "analysis/gc_timeline.h"

namespace culprit {

// The part of a log or recording that tables cover. A time is a span such as `90s`, `10m` or `2h`, or a date and time.
struct TimeQuery {
  std::string from;
  std::string to;
  std::string last;  // a span before the end

  [[nodiscard]] bool empty() const { return from.empty() && to.empty() && last.empty(); }
};

// Reads `90`, `90s`, `10m`, `2h` or `7d`, as seconds.
std::optional<double> parse_span(std::string_view text);

// Throws UsageError for a time that makes no sense.
void check_query(const TimeQuery& query);

// A span is an uptime. Throws UsageError if the log lacks the clock that the query uses.
TimeRange range_of(const TimeQuery& query, const GcTimeline& whole);

// In seconds since 1970. A span counts from the start of the whole.
TimeRange range_of(const TimeQuery& query, TimeRange whole);

}  // namespace culprit
