#include "diagnosis/onset.h"

namespace culprit {
namespace {

// A dump has local time and no zone, which a dated log of the same run supplies.
Timestamp in_zone_of_log(Timestamp time, const Facts& facts) {
  const GcTimeline& log = facts.memory().timeline;
  for (const ThreadDump* dump : facts.process().dumps) {
    const auto seconds = log.seconds_of(*dump);
    const auto wall = seconds ? log.wall_time(*seconds) : std::nullopt;
    if (time.is_utc || !dump->time || !wall) continue;
    constexpr double quarter_hour = 15 * seconds_per_minute;
    return {time.seconds + std::round((wall->seconds - dump->time->seconds) / quarter_hour) * quarter_hour,
            wall->is_utc};
  }
  return time;
}

template <class Entry>
std::optional<Timestamp> time_of_entry(const std::vector<Logged<Entry>>& entries, const Quote& quote,
                                       const GcTimeline& log) {
  const auto cited = std::ranges::find_if(entries, [&](const Logged<Entry>& entry) {
    return entry->line == quote.line && entry.log->origin.path == quote.path;
  });
  return cited != entries.end() ? log.wall_time((*cited)->start_seconds) : std::nullopt;
}

std::optional<Timestamp> time_of_quote(const Quote& quote, const Facts& facts) {
  // The quotes of recordings and histories start with their time.
  if (quote.line == 0 || facts.process().watched != nullptr) return leading_timestamp(quote.text);
  if (std::ranges::none_of(facts.process().gc_logs, [&](const GcLog* file) { return file->origin.path == quote.path; }))
    return std::nullopt;
  const GcTimeline& log = facts.memory().timeline;
  const auto time = time_of_entry(log.events, quote, log);
  return time ? time : time_of_entry(log.safepoints, quote, log);
}

}  // namespace

std::optional<Timestamp> onset_of(const Finding& finding, const Facts& facts) {
  auto onset = finding.since ? std::optional(in_zone_of_log(*finding.since, facts)) : std::nullopt;
  for (const Citation& citation : finding.citations) onset = earlier_of(onset, time_of_quote(citation.quote, facts));
  return onset;
}

}  // namespace culprit
