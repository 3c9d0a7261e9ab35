#include "input/line_prefix.h"

#include "base/scan.h"

namespace culprit {

std::string_view LinePrefix::strip_example(std::string_view line) const {
  std::string_view example = trim(example_);
  std::string_view rest = line;
  while (!example.empty()) {
    rest = trim_left(rest);
    if (!take_while(example, is_digit).empty()) {
      if (take_while(rest, is_digit).empty()) return line;
    } else if (!take(rest, take_while(example, [](char c) { return !is_digit(c) && !is_space(c); }))) {
      return line;
    }
    take_while(example, is_space);
  }
  take(rest, " ");
  return rest;
}

}  // namespace culprit
