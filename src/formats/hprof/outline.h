#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "formats/hprof/heap_records.h"

namespace culprit {

enum class TopTag : uint8_t { name = 1, load_class, frame = 4, trace, heap = 0x0C, segment = 0x1C, heap_end = 0x2C };

struct HprofFrame {
  uint64_t method = 0;
  uint64_t file = 0;
  uint32_t class_serial = 0;
  int32_t line = 0;
};

// The top-level records of the first dump in a file: names, stacks, and where the heap's segments lie.
struct Outline {
  uint32_t id_bytes = 0;
  uint64_t milliseconds = 0;
  std::vector<Chunk> segments;
  HashMap<uint64_t, uint64_t> class_names;  // by address
  HashMap<uint32_t, uint64_t> class_names_by_serial;
  HashMap<uint64_t, HprofFrame> frames;
  HashMap<uint32_t, std::vector<uint64_t>> traces;
  bool is_android = false;
  std::string problem;  // why the records end early

  [[nodiscard]] std::string_view name(uint64_t id) const {
    const auto* place = find_in(name_places, id);
    return place == nullptr ? "" : std::string_view(names).substr(place->first, place->second);
  }

  std::string names;
  HashMap<uint64_t, std::pair<uint32_t, uint32_t>> name_places;
};

Outline read_outline(const RandomFile& file);

}  // namespace culprit
