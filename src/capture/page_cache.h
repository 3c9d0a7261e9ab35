#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "base/hash.h"

namespace culprit {

// Fills the buffer from an address, or returns false. The source may be a live process or a core file.
using ReadMemory = std::function<bool(uint64_t, std::span<char>)>;

// Makes many small reads of memory that stands still cheap.
class PageCache {
 public:
  explicit PageCache(ReadMemory source) : source_(std::move(source)) {}

  bool read(uint64_t address, std::span<char> buffer);
  void forget() { pages_.clear(); }
  // The cache must outlive it.
  ReadMemory reader() {
    return [this](uint64_t address, std::span<char> buffer) { return read(address, buffer); };
  }

 private:
  static constexpr uint64_t page_bytes = 4096;
  using Page = std::array<char, page_bytes>;

  ReadMemory source_;
  HashMap<uint64_t, std::unique_ptr<Page>> pages_;
};

}  // namespace culprit
