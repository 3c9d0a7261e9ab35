#pragma once

#include <string>
#include <string_view>

namespace culprit {

enum class Style : uint8_t { plain, strong, faint, critical, warning, good, label };

// Text for a terminal or a pipe. Everything written passes through `printable`, and colour only adds emphasis.
class Terminal {
 public:
  Terminal(bool has_color, size_t width) : has_color_(has_color), width_(width) {}

  Terminal& write(std::string_view text, Style style = Style::plain);
  Terminal& pad_to(size_t column);
  Terminal& end_line();
  // Writes the rest of the line, breaking between words and indenting further lines to where it starts.
  Terminal& wrap(std::string_view text, Style style = Style::plain);
  // Ends a block with an empty line, unless there is one.
  Terminal& separate();

  [[nodiscard]] size_t column() const { return column_; }
  [[nodiscard]] size_t width() const { return width_; }
  std::string take() &&;

 private:
  bool has_color_;
  size_t width_;
  size_t column_ = 0;
  std::string text_;
};

}  // namespace culprit
