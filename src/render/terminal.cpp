#include "render/terminal.h"

#include <array>
#include <utility>

#include "base/scan.h"
#include "render/printable.h"

namespace culprit {
namespace {

// The next word. A name between backticks is one word, so that it can be copied.
std::string_view take_unbreakable(std::string_view& text) {
  bool is_in_name = false;
  const std::string_view word = take_while(text, [&](char c) {
    is_in_name ^= c == '`';
    return is_in_name || c != ' ';
  });
  take(text, " ");
  return word;
}

}  // namespace

Terminal& Terminal::write(std::string_view text, Style style) {
  constexpr auto escapes = std::to_array<std::string_view>(
      {"", "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[1;33m", "\x1b[1;32m", "\x1b[1;36m"});
  const bool is_styled = has_color_ && style != Style::plain && !text.empty();
  const std::string safe = printable(text);
  if (is_styled) text_ += escapes.at(static_cast<size_t>(style));
  text_ += safe;
  if (is_styled) text_ += "\x1b[0m";
  column_ += display_width(safe);
  return *this;
}

Terminal& Terminal::pad_to(size_t column) {
  if (column > column_) text_.append(column - std::exchange(column_, column), ' ');
  return *this;
}

Terminal& Terminal::end_line() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
  column_ = 0;
  return *this;
}

Terminal& Terminal::wrap(std::string_view text, Style style) {
  const size_t indent = column_;
  std::string line;
  size_t line_width = 0;
  while (!text.empty()) {
    const std::string word = printable(take_unbreakable(text));
    if (!line.empty() && indent + line_width + 1 + display_width(word) > width_) {
      write(std::exchange(line, {}), style).end_line().pad_to(indent);
      line_width = 0;
    }
    line_width += display_width(word) + (line.empty() ? 0 : 1);
    line += line.empty() ? word : ' ' + word;
  }
  return write(line, style).end_line();
}

Terminal& Terminal::separate() { return text_.empty() || text_.ends_with("\n\n") ? *this : end_line(); }

std::string Terminal::take() && {
  if (text_.ends_with("\n\n")) text_.pop_back();
  return std::move(text_);
}

}  // namespace culprit
