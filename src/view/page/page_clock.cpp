#include "view/page/page_clock.h"

#include "analysis/jfr/recording_facts.h"
#include "model/history.h"

namespace culprit {

PageClock::PageClock(const Facts& facts) : log_(facts.memory().timeline) {
  const Series* series = facts.primary();
  const bool has_log = log_.clock != LogClock::none && (!log_.events.empty() || !log_.safepoints.empty());
  const bool has_timed_dumps = series != nullptr && series->snapshots.size() > 1 && series->snapshots.front().seconds &&
                               series->snapshots[1].seconds;
  if (facts.process().watched != nullptr) {
    epoch = facts.process().watched->start_time.seconds;
  } else if (has_log && (!has_timed_dumps || on_log_clock(series->snapshots.front()))) {
    follow_log();
  } else if (const RecordingFacts recording(facts.process()); !recording.empty() && !has_timed_dumps) {
    epoch = recording.from;
  } else if (has_timed_dumps) {
    follow_dumps(*series);
    is_log_adrift = has_log;
  } else {
    is_ordinal = true;
    const bool counts_dumps = series != nullptr && series->snapshots.size() > 1;
    (counts_dumps ? dump_offset_ : log_offset_) = 0;
  }
}

void PageClock::follow_log() {
  follows_log_ = true;
  log_offset_ = log_.clock == LogClock::wall ? -log_.from_seconds : 0;
  if (log_.start_time) epoch = log_.start_time->seconds - *log_offset_;
}

void PageClock::follow_dumps(const Series& series) {
  const Snapshot& first = series.snapshots.front();
  dump_offset_ = first.dump->uptime_seconds == first.seconds ? 0 : -first.seconds.value_or(0);
  if (first.time) epoch = first.time->seconds - first.seconds.value_or(0) - *dump_offset_;
  if (log_.clock == LogClock::none) return;
  for (const Snapshot& snapshot : series.snapshots) {
    if (snapshot.seconds) log_offset_ = *snapshot.seconds + *dump_offset_ - log_.to_seconds;
  }
}

std::optional<double> PageClock::on_log_clock(const Snapshot& snapshot) const {
  if (const auto seconds = log_.seconds_of(*snapshot.dump)) return seconds;
  return snapshot.time ? log_.seconds_at(*snapshot.time) : std::nullopt;
}

std::optional<double> PageClock::of(const Snapshot& snapshot) const {
  if (follows_log_) {
    const auto seconds = on_log_clock(snapshot);
    return seconds ? std::optional(*seconds + log_offset_.value_or(0)) : std::nullopt;
  }
  if (!dump_offset_) return snapshot.time ? of_wall_time(snapshot.time->seconds) : std::nullopt;
  if (is_ordinal) return static_cast<double>(snapshot.position + 1);
  return snapshot.seconds ? std::optional(*snapshot.seconds + *dump_offset_) : std::nullopt;
}

std::optional<double> PageClock::of_wall_time(double seconds) const {
  return epoch ? std::optional(seconds - *epoch) : std::nullopt;
}

}  // namespace culprit
