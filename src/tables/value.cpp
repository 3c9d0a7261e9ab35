#include "tables/value.h"

#include <array>

#include "base/scan.h"

namespace culprit {

Value::Value(float real) {
  std::array<char, 32> digits{};
  double shortest = real;
  std::from_chars(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), real).ptr, shortest);
  held_ = shortest;
}

Value::Value(Timestamp time) {
  // Rows come by the million, and mostly within the minute of the row before.
  thread_local double last_minute = NAN;
  thread_local std::string last_text;
  const double minute = std::floor(time.seconds / seconds_per_minute) * seconds_per_minute;
  if (std::exchange(last_minute, minute) != minute) last_text = format_timestamp({minute}) + ".000000";
  auto digit = held_.emplace<std::string>(last_text).rbegin();
  for (auto micros = std::min(std::lround(1e6 * (time.seconds - minute)), 59'999'999L); micros > 0; micros /= 10) {
    if (*digit == '.') ++digit;
    *digit++ = static_cast<char>('0' + micros % 10);
  }
}

Value null_if_empty(Value text) { return text.text().value_or("").empty() ? Value() : std::move(text); }

Value null_if_zero(uint64_t whole) { return whole != 0 ? Value(whole) : Value(); }

Value seconds_value(std::optional<double> seconds) {
  return seconds ? Value(std::round(*seconds * 1e6) / 1e6) : Value();
}

Value address_value(uint64_t address) {
  std::array<char, 18> text{'0', 'x'};
  return std::string(text.data(), std::to_chars(text.data() + 2, text.data() + text.size(), address, 16).ptr);
}

std::optional<uint64_t> parse_address(std::string_view text) {
  const bool is_hex = take(text, "0x") || take(text, "0X");
  const auto address = take_integer(text, is_hex ? 16 : 10);
  return text.empty() ? address : std::nullopt;
}

std::optional<double> parse_time_value(std::string_view text) {
  constexpr std::string_view earliest = "0000-00-00 00:00:00";
  if (text.size() > earliest.size() && text[earliest.size()] != '.') return std::nullopt;
  const std::string padded = std::string(text).append(earliest.substr(std::min(text.size(), earliest.size())));
  const auto time = leading_timestamp(padded);
  // Neither the 31st of April nor a `T` sorts where its time does.
  const bool is_regular = time && padded.starts_with(format_timestamp({time->seconds}));
  return is_regular ? std::optional(time->seconds) : std::nullopt;
}

}  // namespace culprit
