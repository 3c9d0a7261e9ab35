#include "render/printable.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace culprit {
namespace {

// Calls `visit(code_point, bytes)`, with a negative code point for a byte that is not UTF-8.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code_point = -1;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size =
        static_cast<size_t>(std::max<utf8proc_ssize_t>(1, utf8proc_iterate(bytes, std::ssize(text), &code_point)));
    visit(code_point, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool is_invisible(utf8proc_int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  const bool is_noncharacter = (static_cast<unsigned>(code_point) & 0xFFFEU) == 0xFFFEU;
  return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP || is_noncharacter;
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

}  // namespace

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string result;
  for_each_character(text, [&](utf8proc_int32_t code_point, std::string_view bytes) {
    if (code_point == '\n' || code_point == '\t') {
      result += code_point == '\n' ? "\\n" : " ";
    } else if (code_point >= 0 && !is_invisible(code_point)) {
      result += bytes;
    } else {
      result += bytes.size() == 1 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]))
                                  : fmt::format("\\u{:04x}", code_point);
    }
  });
  return result;
}

size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  size_t width = 0;
  for_each_character(text, [&](utf8proc_int32_t code_point, std::string_view /*bytes*/) {
    width += static_cast<size_t>(utf8proc_charwidth(code_point));
  });
  return width;
}

}  // namespace culprit
