#include "formats/jfr/strings.h"

#include <utf8.h>

#include <iterator>

namespace culprit {
namespace {

constexpr uint32_t first_high_surrogate = 0xD800;
constexpr uint32_t first_low_surrogate = 0xDC00;
constexpr uint32_t past_surrogates = 0xE000;

void append_utf16_units(Cursor in, size_t most, std::string& text) {
  while (in.remaining() > 0 && text.size() < most) {
    uint32_t point = static_cast<uint16_t>(in.varint());
    if (point >= first_high_surrogate && point < past_surrogates) {
      const uint32_t low = static_cast<uint16_t>(in.ahead(0).varint());
      const bool is_pair = point < first_low_surrogate && low >= first_low_surrogate && low < past_surrogates;
      point = is_pair ? 0x10000 + ((point - first_high_surrogate) << 10U) + low - first_low_surrogate : 0xFFFD;
      if (is_pair) in.varint();
    }
    utf8::unchecked::append(point, std::back_inserter(text));
  }
}

}  // namespace

std::string JfrString::decoded(size_t most) const {
  std::string text;
  if (form == Form::utf8) text = bytes.substr(0, most);
  if (form == Form::utf16_varints) append_utf16_units({bytes, ByteOrder::big}, most, text);
  if (form == Form::latin1) {
    for (const char byte : bytes.substr(0, most))
      utf8::unchecked::append(static_cast<unsigned char>(byte), std::back_inserter(text));
  }
  return text;
}

}  // namespace culprit
