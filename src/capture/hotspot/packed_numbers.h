#pragma once

#include "base/cursor.h"

namespace culprit::hotspot {

// Reads HotSpot's UNSIGNED5 numbers, which hold its debug information: up to five bytes, each worth 64 times the one
// before, of which the first one below 192 is the last. From JDK 20 no byte is zero, and all stand for one less.
class PackedNumbers {
 public:
  PackedNumbers(std::string_view bytes, int release)
      : in_(bytes, ByteOrder::little), excluded_(release >= 20 ? 1 : 0) {}

  [[nodiscard]] bool ok() const { return in_.ok(); }
  uint8_t byte() { return in_.u8(); }

  uint32_t next() {
    constexpr uint32_t first_continuing = 192;
    uint32_t sum = 0;
    for (unsigned position = 0; position < 5; ++position) {
      const uint32_t value = in_.u8();
      if (value < excluded_) in_.fail();
      sum += (value - excluded_) << (6 * position);
      if (value < first_continuing) break;
    }
    return sum;
  }

  // The lowest bit is the sign.
  int32_t next_signed() {
    const uint32_t value = next();
    return static_cast<int32_t>((value >> 1U) ^ (0U - (value & 1U)));
  }

 private:
  Cursor in_;
  uint32_t excluded_;
};

}  // namespace culprit::hotspot
