#include "input/encoding.h"

#include <utf8.h>

#include <vector>

namespace culprit {
namespace {

size_t pull_utf16(Source& encoded, bool is_big_endian, std::span<char> buffer, std::string& error) {
  // One unit of UTF-16 makes at most three bytes of UTF-8.
  const std::string_view bytes = encoded.peek(buffer.size() / 3 * 2);
  std::vector<char16_t> units(bytes.size() / 2);
  for (size_t index = 0; index < units.size(); ++index) {
    const auto high = static_cast<unsigned char>(bytes[2 * index + (is_big_endian ? 0 : 1)]);
    const auto low = static_cast<unsigned char>(bytes[2 * index + (is_big_endian ? 1 : 0)]);
    units[index] = static_cast<char16_t>(high * 256 + low);
  }
  const bool splits_pair = units.size() > 1 && (units.back() & 0xFC00U) == 0xD800U;
  if (splits_pair) units.pop_back();
  encoded.consume(2 * units.size());
  try {
    error = units.empty() ? encoded.error() : "";
    return static_cast<size_t>(utf8::utf16to8(units.begin(), units.end(), buffer.data()) - buffer.data());
  } catch (const utf8::exception&) {
    error = "starts with a UTF-16 byte-order mark but is not valid UTF-16";
    return 0;
  }
}

}  // namespace

std::optional<Source> decode_by_mark(Source& source) {
  const std::string_view head = source.peek(3);
  if (head == "\xEF\xBB\xBF") source.consume(3);
  const bool is_big_endian = head.starts_with("\xFE\xFF");
  if (!is_big_endian && !head.starts_with("\xFF\xFE")) return std::nullopt;
  source.consume(2);
  return Source([&source, is_big_endian](std::span<char> buffer, std::string& error) {
    return pull_utf16(source, is_big_endian, buffer, error);
  });
}

}  // namespace culprit
