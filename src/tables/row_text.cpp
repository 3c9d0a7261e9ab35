#include "tables/row_text.h"

#include <utf8.h>

#include <array>

#include "base/scan.h"

namespace culprit {
namespace {

constexpr std::array<bool, 256> plain_bytes = [] {
  std::array<bool, 256> plain{};
  for (size_t byte = ' '; byte <= '~'; ++byte) plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

// Copies what needs no care, and gives each other character to `append_other`.
template <class Append>
void append_characters(std::string& out, std::string_view text, Append append_other) {
  const auto is_plain = [](char c) { return plain_bytes[static_cast<uint8_t>(c)]; };
  while (out += take_while(text, is_plain), !text.empty()) {
    const std::string_view wide = take_while(text, [](char c) { return static_cast<uint8_t>(c) > 0x7F; });
    if (wide.empty()) {
      append_other(static_cast<char32_t>(text.front()));
      text.remove_prefix(1);
    } else {
      std::ranges::for_each(utf8::utf8to32(utf8::replace_invalid(wide)), append_other);
    }
  }
}

void append_escape(std::string& out, uint32_t unit) {
  out += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[unit >> shift & 0xFU];
}

void append_json_text(std::string& out, std::string_view text) {
  append_characters(out, text, [&](char32_t point) {
    constexpr char32_t first_of_pairs = 0x10000;
    if (point == '"' || point == '\\' || point == '\n') {
      (out += '\\') += point == '\n' ? 'n' : static_cast<char>(point);
    } else if (point < first_of_pairs) {
      append_escape(out, point);
    } else {
      append_escape(out, 0xD800 + (point - first_of_pairs) / 0x400);
      append_escape(out, 0xDC00 + point % 0x400);
    }
  });
}

void append_csv_text(std::string& out, std::string_view text) {
  // A spreadsheet would run these, even between quotes.
  const std::string_view start = trim_left(text).substr(0, 1);
  if (is_one_of(start, {"=", "+", "-", "@"}) || text.starts_with('\t')) out += '\'';
  append_characters(out, text, [&](char32_t point) {
    const bool is_control = (point < ' ' && point != '\n' && point != '\t') || (point > '~' && point < 0xA0);
    if (point == '"') out += '"';
    is_control ? append_escape(out, point) : utf8::append(point, out);
  });
}

// Returns false for any other value, and for an infinity.
bool append_number(std::string& out, const Value& value) {
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  if (const int64_t* whole = value.whole()) {
    out.append(digits.data(), std::to_chars(digits.data(), end, *whole).ptr);
    return true;
  }
  const double* figure = value.real();
  if (figure == nullptr || !std::isfinite(*figure)) return false;
  out.append(digits.data(), std::to_chars(digits.data(), end, *figure).ptr);
  return true;
}

void append_csv(std::string& out, const Value& value) {
  const auto words = value.text();
  if (!words) return void(append_number(out, value));
  append_csv_text(out += '"', *words);
  out += '"';
}

}  // namespace

void append_json(std::string& out, const Value& value) {
  if (const auto words = value.text()) {
    append_json_text(out += '"', *words);
    out += '"';
  } else if (!append_number(out, value)) {
    out += "null";
  }
}

std::string as_json(const Value& value) {
  std::string out;
  append_json(out, value);
  return out;
}

RowText::RowText(RowFormat format, const std::vector<Heading>& headings) : format_(format) {
  for (const auto& [name, is_boolean] : headings) {
    std::string before = !columns_.empty() ? "," : format == RowFormat::csv ? "" : "{";
    format == RowFormat::csv ? append_csv(header_ += before, name) : void(before += as_json(name) + ':');
    columns_.emplace_back(before, is_boolean);
  }
  if (format == RowFormat::csv) header_ += '\n';
}

void RowText::append(std::string& out, size_t column, const Value& value) const {
  out += columns_[column].first;
  if (columns_[column].second && !value.is_null()) {
    out += value.number() != 0.0 ? "true" : "false";
  } else {
    format_ == RowFormat::csv ? append_csv(out, value) : append_json(out, value);
  }
  if (format_ == RowFormat::jsonl && column + 1 == columns_.size()) out += '}';
}

}  // namespace culprit
