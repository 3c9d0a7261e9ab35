#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/random_file.h"

namespace culprit {

inline constexpr std::string_view jfr_magic("FLR\0", 4);
inline constexpr size_t chunk_header_bytes = 68;

// Where a chunk lies, and what its header says.
struct ChunkPlace {
  uint64_t offset = 0;
  uint64_t size = 0;  // of what the file holds of it
  uint64_t metadata_offset = 0;
  double start_time = 0;  // since 1970
  double seconds = 0;
  uint64_t start_ticks = 0;
  double seconds_per_tick = 0;
  bool is_cut = false;

  [[nodiscard]] double time_of(uint64_t ticks) const {
    return start_time + static_cast<double>(static_cast<int64_t>(ticks - start_ticks)) * seconds_per_tick;
  }
  // When the ticks were zero, which in HotSpot is when the JVM started.
  [[nodiscard]] double tick_origin() const { return time_of(0); }
};

// Follows the headers through the file. After damage it goes on at the next sound one, and says what was lost.
std::vector<ChunkPlace> list_chunks(const RandomFile& file, std::vector<std::string>& problems);

}  // namespace culprit
