#include "formats/jfr/strings.h"

#include <utf8.h>

#include <iterator>

namespace culprit {
namespace {

constexpr uint32_t first_high_surrogate = 0xD800;
constexpr uint32_t first_low_surrogate = 0xDC00;
constexpr uint32_t past_surrogates = 0xE000;

std::optional<uint32_t> point_of_pair(uint32_t high, uint32_t low) {
  if (high < first_high_surrogate || high >= first_low_surrogate || low < first_low_surrogate || low >= past_surrogates)
    return std::nullopt;
  return 0x10000 + ((high - first_high_surrogate) << 10U) + low - first_low_surrogate;
}

void append_utf16_units(Cursor in, size_t most, std::string& text) {
  constexpr uint32_t replacement = 0xFFFD;
  while (in.remaining() > 0 && text.size() < most) {
    const uint32_t unit = static_cast<uint16_t>(in.varint());
    const auto paired = point_of_pair(unit, static_cast<uint16_t>(in.ahead(0).varint()));
    if (paired) in.varint();
    const bool is_surrogate = unit >= first_high_surrogate && unit < past_surrogates;
    utf8::unchecked::append(paired.value_or(is_surrogate ? replacement : unit), std::back_inserter(text));
  }
}

// The JVM's own UTF-8 writes each half of a surrogate pair as a character of three bytes.
void join_surrogates(std::string& text) {
  const auto unit_at = [&](size_t at) -> uint32_t {
    if (at + 3 > text.size() || text[at] != '\xED') return 0;
    return 0xD000U | (static_cast<uint32_t>(text[at + 1]) & 0x3FU) << 6U |
           (static_cast<uint32_t>(text[at + 2]) & 0x3FU);
  };
  if (text.find('\xED') == std::string::npos) return;
  std::string joined;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto point = point_of_pair(unit_at(at), unit_at(at + 3));
    point ? void(utf8::unchecked::append(*point, std::back_inserter(joined))) : joined.push_back(text[at]);
    at += point ? 5 : 0;
  }
  text = std::move(joined);
}

}  // namespace

std::string JfrString::decoded(size_t most) const {
  std::string text;
  if (form == Form::utf8) join_surrogates(text = bytes.substr(0, most));
  if (form == Form::utf16_varints) append_utf16_units({bytes, ByteOrder::big}, most, text);
  if (form == Form::latin1) {
    for (const char byte : bytes.substr(0, most))
      utf8::unchecked::append(static_cast<unsigned char>(byte), std::back_inserter(text));
  }
  return text;
}

}  // namespace culprit
