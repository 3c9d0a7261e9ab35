// The counters that HotSpot keeps in /tmp/hsperfdata_USER/PID. A prologue of 32 bytes (magic, byte order, version, ...,
// the offset of the first entry, the number of entries) is followed by entries of the form
//
//   u4 length, u4 name offset, u4 vector length, u1 type, u1 flags, u1 units, u1 variability, u4 data offset
//
// with offsets from the entry's start. Type `J` is a number, and `B` a string. Times are in ticks of
// sun.os.hrt.frequency.
#pragma once

#include <optional>
#include <string_view>

#include "base/hash.h"
#include "input/limits.h"

namespace culprit {

// The JVM allows no more.
inline constexpr size_t most_perf_data_bytes = 2 * mebibyte;

// Its texts point into the bytes.
struct PerfCounters {
  explicit PerfCounters(std::string_view bytes);

  bool is_whole = false;
  TextMap<uint64_t> numbers;
  TextMap<std::string_view> texts;

  [[nodiscard]] std::optional<double> number(std::string_view name) const {
    const uint64_t* value = find_in(numbers, name);
    return value != nullptr ? std::optional(static_cast<double>(*value)) : std::nullopt;
  }
  [[nodiscard]] uint64_t count(std::string_view name) const { return numbers.contains(name) ? numbers.at(name) : 0; }
  [[nodiscard]] std::string_view text(std::string_view name) const {
    return texts.contains(name) ? texts.at(name) : "";
  }
};

}  // namespace culprit
