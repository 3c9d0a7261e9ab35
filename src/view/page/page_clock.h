#pragma once

#include "analysis/facts.h"

namespace culprit {

// Puts the logs, dumps and recordings of a process on one axis.
class PageClock {
 public:
  explicit PageClock(const Facts& facts);

  bool is_ordinal = false;
  std::optional<double> epoch;
  // The log and the dumps share no clock, so the log is drawn to end with the last dump.
  bool is_log_adrift = false;

  [[nodiscard]] std::optional<double> of(const Snapshot& snapshot) const;
  [[nodiscard]] std::optional<double> of_wall_time(double seconds) const;
  // For an event of the GC timeline, which has only its number if the log has no times.
  [[nodiscard]] std::optional<double> of_logged(double seconds, size_t number) const {
    if (!log_offset_) return std::nullopt;
    return is_ordinal ? static_cast<double>(number + 1) : seconds + *log_offset_;
  }

 private:
  [[nodiscard]] std::optional<double> on_log_clock(const Snapshot& snapshot) const;
  void follow_log();
  void follow_dumps(const Series& series);

  const GcTimeline& log_;
  std::optional<double> log_offset_;
  std::optional<double> dump_offset_;  // none where the dumps are on the log's clock, or on none
  bool follows_log_ = false;
};

}  // namespace culprit
