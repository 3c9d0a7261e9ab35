#pragma once

#include <atomic>
#include <cstdint>

namespace culprit {

// Counts work as it is done, for a front end to poll.
struct Progress {
  std::atomic<uint64_t> bytes_read = 0;
};

}  // namespace culprit
