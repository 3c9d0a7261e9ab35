#include "tables/row_text.h"

#include <utf8.h>

#include <array>

#include "base/scan.h"

namespace culprit {
namespace {

bool needs_care(char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }

void append_escape(std::string& out, uint32_t unit) {
  out += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[unit >> shift & 0xFU];
}

void append_json_text(std::string& out, std::string_view text) {
  if (std::ranges::none_of(text, needs_care)) return void(out += text);
  for (const char16_t unit : utf8::utf8to16(utf8::replace_invalid(text))) {
    if (unit < ' ' || unit > '~') {
      unit == '\n' ? void(out += "\\n") : append_escape(out, unit);
      continue;
    }
    if (unit == '"' || unit == '\\') out += '\\';
    out += static_cast<char>(unit);
  }
}

void append_csv_text(std::string& out, std::string_view text) {
  // A spreadsheet would run these, even between quotes.
  const std::string_view start = trim_left(text).substr(0, 1);
  if (is_one_of(start, {"=", "+", "-", "@"}) || text.starts_with('\t')) out += '\'';
  if (std::ranges::none_of(text, needs_care)) return void(out += text);
  for (const char32_t point : utf8::utf8to32(utf8::replace_invalid(text))) {
    const bool is_control = (point < ' ' && point != '\n' && point != '\t') || (point > '~' && point < 0xA0);
    if (point == '"') out += '"';
    is_control ? append_escape(out, point) : utf8::append(point, out);
  }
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
