#pragma once

#include <atomic>
#include <cstdint>

namespace culprit {

// Counts work as it is done, for a front end to poll.
struct Progress {
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<const char*> doing = "Working";  // a literal
  std::atomic<double> share = 0;
  std::atomic<bool> is_abandoned = false;  // nobody waits for the result any more

  void begin(const char* what) {
    doing = what;
    share = 0;
  }
};

}  // namespace culprit
