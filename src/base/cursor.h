#pragma once

#include <cstdint>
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

 private:
  std::string_view bytes_;
  ByteOrder order_;
  bool is_ok_ = true;
};

}  // namespace culprit
