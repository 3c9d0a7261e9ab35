#pragma once

#include <cstring>

#include "base/workspace.h"
#include "capture/outside/heap_spaces.h"

namespace culprit::hotspot {

// The parts of a heap that are in use, one after the other. An `offset` is a place in it.
class HeapCopy {
 public:
  struct Part {
    Address start = 0;
    Address end = 0;
    uint64_t offset = 0;
  };

  // What cannot be read stays zero. Throws Shortage.
  HeapCopy(const std::vector<Space>& spaces, const ReadMemory& memory, Workspace& workspace);

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] uint64_t unread_bytes() const { return unread_bytes_; }

  // Null unless a part holds the address.
  [[nodiscard]] const Part* part_of(Address address) const {
    const uint64_t granule = (address - parts_.front().start) >> granule_shift;
    if (granule >= first_parts_.size()) return nullptr;
    const Part* part = &parts_[first_parts_[granule]];
    while (address >= part->end && part != &parts_.back()) ++part;
    return address >= part->start && address < part->end ? part : nullptr;
  }
  // Three words can be read at any offset.
  [[nodiscard]] const char* at(uint64_t offset) const { return bytes_.data() + offset; }
  template <class Value>
  [[nodiscard]] Value value_at(uint64_t offset) const {
    Value value{};
    std::memcpy(&value, at(offset), sizeof value);
    return value;
  }

 private:
  static constexpr unsigned granule_shift = 20;

  std::vector<Part> parts_;
  std::vector<uint32_t> first_parts_;  // that end after the start of each granule
  uint64_t size_ = 0;
  LargeArray<char> bytes_;
  uint64_t unread_bytes_ = 0;
};

}  // namespace culprit::hotspot
