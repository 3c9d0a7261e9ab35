#pragma once

#include "formats/hprof/outline.h"

namespace culprit {

struct RootRecord {
  uint64_t address = 0;
  uint32_t thread = 0;
  uint32_t detail = 0;
  uint64_t tag = 0;

  [[nodiscard]] bool is(HeapTag wanted) const { return tag == static_cast<uint64_t>(wanted); }
  [[nodiscard]] bool is_local() const {
    return is(HeapTag::jni_local) || is(HeapTag::java_frame) || is(HeapTag::native_stack) || is(HeapTag::thread_block);
  }
};

// What a first pass over the heap finds, besides the addresses.
struct Survey {
  std::vector<Chunk> chunks;
  std::vector<uint64_t> class_offsets;
  std::vector<RootRecord> roots;
  uint64_t objects = 0;
  uint64_t most_edges = 0;
  uint64_t address_bits = 0;
  uint64_t damage_offset = 0;  // of the first record that makes no sense

  template <class Archive>
  void persist(Archive& archive) {
    archive(chunks, class_offsets, roots, objects, damage_offset);
  }
};

// Fills the index and leaves it unsealed. Throws Shortage.
Survey survey_heap(const RandomFile& file, const Outline& outline, AddressIndex& addresses, size_t jobs);

}  // namespace culprit
