#include "model/recording.h"

#include <fmt/core.h>

#include <array>

#include "base/timestamp.h"

namespace culprit {

std::string_view name_of(EventKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"sample",      "idle sample",  "allocation",  "native allocation", "exception", "monitor",    "wait",
       "park",        "sleep",        "socket read", "socket write",      "file read", "file write", "pin",
       "System.gc()", "thread start", "thread end",  "old object",        "safepoint", "collection", "thread dump"});
  static_assert(names.size() == static_cast<size_t>(EventKind::thread_dump) + 1);
  return names.at(static_cast<size_t>(kind));
}

std::string format_instant(double time) {
  return fmt::format("{}.{:03} UTC", format_timestamp({time}), static_cast<int>(1000 * (time - std::floor(time))));
}

}  // namespace culprit
