#include "formats/unified_gc/decorators.h"

#include "base/scan.h"

namespace culprit {

LineTime read_decorators(std::string_view decorators) {
  constexpr double milliseconds_since_2001 = 1e12;
  LineTime time;
  std::optional<double> nanoseconds;
  while (take(decorators, "[") && !decorators.empty() && is_digit(decorators.front())) {
    if (const auto wall = take_timestamp(decorators)) {
      time.wall = wall;
    } else if (const auto figure = take_decimal(decorators); figure && decorators.starts_with('s')) {
      time.uptime_seconds = figure;
    } else if (figure && decorators.starts_with("ms")) {
      if (*figure < milliseconds_since_2001) time.uptime_seconds = *figure / 1000;
      if (*figure >= milliseconds_since_2001) time.wall = {*figure / 1000, true};
    } else if (decorators.starts_with("ns")) {
      nanoseconds = figure;
    }
    take_field(decorators, ']');
  }
  if (!time.uptime_seconds && nanoseconds) time.uptime_seconds = *nanoseconds / 1e9;
  return time;
}

}  // namespace culprit
