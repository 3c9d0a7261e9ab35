#pragma once

#include <endian.h>

#include <cstring>
#include <vector>

#include "formats/hprof/outline.h"
#include "input/limits.h"

namespace culprit::hotspot {

// Writes the records of an HPROF file. It throws Shortage.
class HprofOutput {
 public:
  // A record of the heap cannot be longer.
  static constexpr uint64_t longest_record = UINT32_MAX;

  explicit HprofOutput(RandomFile& file) : file_(file), buffer_(mebibyte) {}

  void begin(TopTag tag, uint64_t size) {
    end_segment();
    u1(static_cast<uint8_t>(tag));
    u4(0);
    u4(static_cast<uint32_t>(size));
  }
  // `size` is without the tag. A segment takes records for as long as its length is still in the buffer.
  void begin(HeapTag tag, uint64_t size) {
    if (segment_ == 0 || used_ + 1 + size > buffer_.size()) begin_segment(1 + size);
    u1(static_cast<uint8_t>(tag));
  }

  void u1(uint8_t value) { put(value); }
  void u2(uint16_t value) { put(htobe16(value)); }
  void u4(uint32_t value) { put(htobe32(value)); }
  void id(uint64_t value) { put(htobe64(value)); }
  // Numbers of this width, as they lie in the JVM's memory.
  void numbers(const char* from, uint64_t width, uint64_t count) {
    if (width == 1) return text({from, count});
    for (const char* end = from + width * count; from < end; from += width)
      width == 2 ? u2(load<uint16_t>(from)) : width == 4 ? u4(load<uint32_t>(from)) : id(load<uint64_t>(from));
  }
  void text(std::string_view bytes) {
    if (used_ + bytes.size() > buffer_.size()) {
      flush();
      return file_.append(bytes);
    }
    std::memcpy(buffer_.data() + used_, bytes.data(), bytes.size());
    used_ += bytes.size();
  }
  void flush() {
    end_segment();
    file_.append({buffer_.data(), std::exchange(used_, 0)});
  }

 private:
  template <class Value>
  static Value load(const char* from) {
    Value value{};
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  template <class Value>
  void put(Value value) {
    if (used_ + sizeof value > buffer_.size()) flush();
    std::memcpy(buffer_.data() + used_, &value, sizeof value);
    used_ += sizeof value;
  }
  void begin_segment(uint64_t first_size) {
    flush();
    begin(TopTag::segment, first_size);
    if (used_ + first_size <= buffer_.size()) segment_ = used_;
  }
  void end_segment() {
    if (segment_ == 0) return;
    const uint32_t size = htobe32(static_cast<uint32_t>(used_ - segment_));
    std::memcpy(buffer_.data() + std::exchange(segment_, 0) - sizeof size, &size, sizeof size);
  }

  RandomFile& file_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  size_t segment_ = 0;  // where the records of the open one start; 0 if none is open
};

}  // namespace culprit::hotspot
