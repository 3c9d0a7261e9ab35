#pragma once

#include "base/workspace.h"

namespace culprit {

// One bit for each of very many things, clear at first.
class Bits {
 public:
  Bits() = default;
  Bits(Workspace& workspace, size_t size) : words_(workspace, size / 32 + 1) {}

  bool operator[](uint32_t bit) const { return (words_[bit / 32] >> (bit % 32) & 1U) != 0; }
  void set(uint32_t bit) { words_[bit / 32] |= 1U << (bit % 32); }
  void clear(uint32_t bit) { words_[bit / 32] &= ~(1U << (bit % 32)); }
  [[gnu::always_inline]] void fetch(uint32_t bit) const { __builtin_prefetch(&words_[bit / 32]); }

  template <class Archive>
  void persist(Archive& archive) {
    archive(words_);
  }

 private:
  LargeArray<uint32_t> words_;
};

}  // namespace culprit
