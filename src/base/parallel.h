#pragma once

#include <cstddef>
#include <functional>

namespace culprit {

// Calls `work(0)` to `work(count - 1)` on at most `jobs` threads, or on one per core when `jobs` is 0.
// The first exception is thrown again once all threads have stopped.
void parallel_for(size_t count, size_t jobs, const std::function<void(size_t)>& work);

}  // namespace culprit
