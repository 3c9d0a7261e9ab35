#pragma once

#include <string>
#include <string_view>

namespace culprit {

// What a thread dump suggests that a capture should take next.
struct DumpHints {
  bool has_virtual_threads = false;
  bool has_lock_waiters = false;  // on a `java.util.concurrent` lock, whose owner only `-l` shows
  bool is_finalizer_busy = false;
  bool has_recorded = false;  // so that the recorder's start is behind it
};

DumpHints hints_in(std::string_view dump);

// Thread names can hold URLs and connection strings.
std::string with_names_masked(std::string_view dump);

}  // namespace culprit
