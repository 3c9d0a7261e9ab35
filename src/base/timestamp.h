#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace culprit {

inline constexpr double seconds_per_minute = 60;
inline constexpr double seconds_per_hour = 3600;
inline constexpr double seconds_per_day = 86400;

// A reading of a wall clock. Most tools print local time and no zone; such a reading is kept as if it were UTC.
struct Timestamp {
  double seconds = 0;  // since 1970
  bool is_utc = false;

  [[nodiscard]] Timestamp plus(double offset_seconds) const { return {seconds + offset_seconds, is_utc}; }
};

// Takes `2027-01-31 10:00:00`, with `/` in the date, `T` or ` at ` before the time, a fraction and a zone allowed.
std::optional<Timestamp> take_timestamp(std::string_view& text);

inline std::optional<Timestamp> leading_timestamp(std::string_view text) { return take_timestamp(text); }

// Takes `10:00:00`, as seconds since midnight.
std::optional<double> take_time_of_day(std::string_view& text);

// Reads the date of an HTTP header, `Wed, 15 Sep 2021 01:03:52 GMT`, or of C's ctime, `Thu May 04 22:36:29 2006`,
// where `date` puts a zone before the year.
std::optional<Timestamp> parse_worded_date(std::string_view text);

// `2027-01-31 10:00:00`, followed by ` UTC` when the zone is known.
std::string format_timestamp(Timestamp time);

}  // namespace culprit
