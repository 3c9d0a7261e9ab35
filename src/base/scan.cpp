#include "base/scan.h"

namespace culprit {

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) words.push_back(word);
  return words;
}

bool naturally_less(std::string_view left, std::string_view right) {
  const bool tie_break = left < right;
  const auto take_number = [](std::string_view& text) {
    take_while(text, [](char c) { return c == '0'; });
    const std::string_view digits = take_while(text, is_digit);
    return std::pair(digits.size(), digits);
  };
  while (!left.empty() && !right.empty()) {
    if (is_digit(left.front()) && is_digit(right.front())) {
      const auto left_number = take_number(left);
      const auto right_number = take_number(right);
      if (left_number != right_number) return left_number < right_number;
    } else if (left.front() != right.front()) {
      return left.substr(0, 1) < right.substr(0, 1);
    } else {
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.empty() && right.empty() ? tie_break : left.empty();
}

}  // namespace culprit
