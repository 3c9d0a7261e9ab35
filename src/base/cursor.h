#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace culprit {

enum class ByteOrder : uint8_t { big, little };

// Reads binary data. A read past the end gives zero and leaves the cursor failed, so one check after a record is
// enough.
class Cursor {
 public:
  Cursor(std::string_view bytes, ByteOrder order) : bytes_(bytes), order_(order) {}

  [[nodiscard]] bool ok() const { return is_ok_; }
  [[nodiscard]] size_t remaining() const { return bytes_.size(); }
  [[nodiscard]] std::string_view rest() const { return bytes_; }
  void fail() { take(SIZE_MAX); }

  std::string_view take(size_t size) {
    is_ok_ &= size <= bytes_.size();
    const std::string_view taken = is_ok_ ? bytes_.substr(0, size) : std::string_view();
    bytes_.remove_prefix(is_ok_ ? size : bytes_.size());
    return taken;
  }
  // A cursor over what lies `offset` bytes ahead; this one stays where it is.
  [[nodiscard]] Cursor ahead(size_t offset) const {
    Cursor other = *this;
    other.take(offset);
    return other;
  }

  uint8_t u8() { return static_cast<uint8_t>(integer(1)); }
  uint32_t u32() { return static_cast<uint32_t>(integer(4)); }
  uint64_t u64() { return integer(8); }
  uint64_t integer(size_t size) {
    const std::string_view bytes = take(size);
    uint64_t value = 0;
    for (size_t index = 0; index < bytes.size(); ++index) {
      value =
          value << 8U | static_cast<unsigned char>(bytes[order_ == ByteOrder::big ? index : bytes.size() - 1 - index]);
    }
    return value;
  }

  // Seven bits a byte, the lowest first, until a byte without its top bit. A ninth byte is the last, and gives all
  // eight.
  [[gnu::always_inline]] uint64_t varint() {
    if (bytes_.size() <= sizeof(uint64_t)) return varint_by_bytes();
    uint64_t word = word_at(0);
    if ((word & 0x80U) == 0) {
      bytes_.remove_prefix(1);
      return word & 0x7FU;
    }
    const uint64_t ends = ~word & top_bits;
    if (ends == 0) return varint_by_bytes();
    bytes_.remove_prefix(static_cast<size_t>(std::countr_zero(ends)) / 8 + 1);
    word &= ends ^ (ends - 1);
    word = (word & 0x007F'007F'007F'007FU) | (word & 0x7F00'7F00'7F00'7F00U) >> 1U;
    word = (word & 0x0000'3FFF'0000'3FFFU) | (word & 0x3FFF'0000'3FFF'0000U) >> 2U;
    return (word & 0x0FFF'FFFFU) | (word & 0x0FFF'FFFF'0000'0000U) >> 4U;
  }

  // Counts their last bytes a word at a time, and decodes only those of nine bytes, whose last byte looks like any
  // other.
  void skip_varints(uint64_t count) {
    while (count > 0 && is_ok_) {
      size_t passed = 0;
      size_t unfinished = 0;
      for (; count >= sizeof(uint64_t) && passed + sizeof(uint64_t) <= bytes_.size(); passed += sizeof(uint64_t)) {
        const uint64_t ends = ~word_at(passed) & top_bits;
        if (ends == 0 || unfinished + static_cast<size_t>(std::countr_zero(ends)) / 8 >= sizeof(uint64_t)) break;
        count -= static_cast<uint64_t>(std::popcount(ends));
        unfinished = static_cast<size_t>(std::countl_zero(ends)) / 8;
      }
      bytes_.remove_prefix(passed - unfinished);
      if (count == 0) return;
      varint();
      --count;
    }
  }

 private:
  static constexpr uint64_t top_bits = 0x8080'8080'8080'8080U;

  // With the first byte lowest.
  [[nodiscard]] uint64_t word_at(size_t offset) const {
    uint64_t word = 0;
    std::memcpy(&word, bytes_.data() + offset, sizeof word);
    return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
  }

  [[gnu::always_inline]] uint64_t varint_by_bytes() {
    uint64_t value = 0;
    for (unsigned shift = 0; !bytes_.empty(); shift += 7) {
      const uint64_t byte = static_cast<unsigned char>(bytes_.front());
      bytes_.remove_prefix(1);
      if (byte < 0x80 || shift == 56) return value | byte << shift;
      value |= (byte & 0x7FU) << shift;
    }
    is_ok_ = false;
    return 0;
  }

  std::string_view bytes_;
  ByteOrder order_;
  bool is_ok_ = true;
};

}  // namespace culprit
