#pragma once

#include "heap/heap_dump.h"

namespace culprit {

// The characters of all reachable strings side by side, as far as `longest_contents`, to be searched at the speed of
// memory.
class StringIndex {
 public:
  explicit StringIndex(const HeapDump& dump);

  // The first arrays, in the order of the file, whose bytes hold the text in any of a string's encodings. Bytes can
  // match by chance in the wrong encoding.
  [[nodiscard]] std::vector<ObjectId> arrays_holding(std::string_view text, size_t most) const;

 private:
  void find(std::string_view pattern, size_t most, std::vector<size_t>& found) const;

  LargeArray<char> bytes_;
  LargeArray<uint64_t> ends_;  // of each array's bytes
  LargeArray<ObjectId> arrays_;
  bool has_bytes_ = false;
  bool has_chars_ = false;
};

}  // namespace culprit
