#pragma once

#include <cstdint>

namespace culprit {

// What a Flight Recorder file holds beyond thread dumps and collections.
struct Recording {
  uint64_t events = 0;
  uint64_t chunks = 0;
};

}  // namespace culprit
