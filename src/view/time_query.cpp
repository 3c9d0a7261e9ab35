#include "view/time_query.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"

namespace culprit {
namespace {

std::optional<Timestamp> parse_date(std::string_view text) {
  const auto time = take_timestamp(text);
  return text.empty() || text == " UTC" ? time : std::nullopt;
}

double seconds_meant(const std::string& text, const GcTimeline& timeline) {
  // A log with only dates has no uptime, so a span counts from its first line.
  if (const auto span = parse_span(text)) return *span + (timeline.clock == LogClock::wall ? timeline.from_seconds : 0);
  const auto seconds = timeline.seconds_at(parse_date(text).value_or(Timestamp{}));
  if (!seconds)
    throw UsageError(
        fmt::format("the log has no dates, so `{}` cannot be found in it; give an uptime such as 90s", text));
  return *seconds;
}

template <class Meaning>
TimeRange range_by(const TimeQuery& query, double end, Meaning meaning) {
  TimeRange range;
  if (!query.from.empty()) range.from = meaning(query.from);
  if (!query.to.empty()) range.to = meaning(query.to);
  if (!query.last.empty()) range.from = std::min(range.to, end) - parse_span(query.last).value_or(0);
  return range;
}

}  // namespace

std::optional<double> parse_span(std::string_view text) {
  const auto figure = take_decimal(text);
  if (!figure) return std::nullopt;
  if (text.empty() || text == "s") return figure;
  if (text == "m" || text == "min") return *figure * seconds_per_minute;
  if (text == "h" || text == "d") return *figure * (text == "h" ? seconds_per_hour : seconds_per_day);
  return std::nullopt;
}

void check_query(const TimeQuery& query) {
  for (const std::string* time : {&query.from, &query.to, &query.last}) {
    if (time->empty() || parse_span(*time) || (time != &query.last && parse_date(*time))) continue;
    throw UsageError(fmt::format("`{}` is not a time; try 90s, 10m, 2h{}", *time,
                                 time != &query.last ? " or '2030-01-31 10:00:00'" : ""));
  }
}

TimeRange range_of(const TimeQuery& query, const GcTimeline& whole) {
  if (query.empty() || whole.events.empty()) return {};
  if (whole.clock == LogClock::none) throw UsageError("the log has no times, so no part of it can be chosen");
  return range_by(query, whole.to_seconds, [&](const std::string& text) { return seconds_meant(text, whole); });
}

TimeRange range_of(const TimeQuery& query, TimeRange whole) {
  return range_by(query, whole.to, [&](const std::string& text) {
    const auto span = parse_span(text);
    return span ? whole.from + *span : parse_date(text).value_or(Timestamp{}).seconds;
  });
}

}  // namespace culprit
