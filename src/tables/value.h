#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <variant>

#include "base/maybe_float.h"
#include "base/symbol.h"
#include "base/timestamp.h"

namespace culprit {

// A cell of a table. It borrows text that lasts, and owns text that was made for it.
class Value {
 public:
  Value() = default;
  template <std::integral Integer>
  Value(Integer whole) : held_(static_cast<int64_t>(whole)) {}
  Value(double real) : held_(real) {}
  // With the digits that the evidence had: 0.01, and not 0.009999999776.
  Value(float real);
  Value(MaybeFloat real) : Value(real ? Value(static_cast<float>(*real)) : Value()) {}
  Value(std::string_view text) : held_(text) {}
  Value(const char* text) : held_(std::string_view(text)) {}
  Value(const std::string& text) : held_(std::string_view(text)) {}
  Value(std::string&& text) : held_(std::move(text)) {}
  Value(Symbol symbol) : Value(symbol.empty() ? Value() : Value(symbol.view())) {}
  // `2027-01-31 10:00:00.250000`, which sorts as time does.
  Value(Timestamp time);
  template <class Inner>
  Value(const std::optional<Inner>& value) : Value(value ? Value(*value) : Value()) {}

  [[nodiscard]] bool is_null() const { return held_.index() == 0; }
  [[nodiscard]] bool is_borrowed() const { return std::holds_alternative<std::string_view>(held_); }
  [[nodiscard]] const int64_t* whole() const { return std::get_if<int64_t>(&held_); }
  [[nodiscard]] const double* real() const { return std::get_if<double>(&held_); }
  [[nodiscard]] std::optional<double> number() const {
    if (whole() != nullptr) return static_cast<double>(*whole());
    return real() != nullptr ? std::optional(*real()) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string_view> text() const {
    if (const auto* owned = std::get_if<std::string>(&held_)) return *owned;
    return is_borrowed() ? std::optional(std::get<std::string_view>(held_)) : std::nullopt;
  }

 private:
  std::variant<std::monostate, int64_t, double, std::string_view, std::string> held_;
};

Value null_if_empty(Value text);
Value null_if_zero(uint64_t whole);
// Without the noise that arithmetic leaves below a microsecond.
Value seconds_value(std::optional<double> seconds);
// `0x7ff0a1230`
Value address_value(uint64_t address);

// Reads an address, in hexadecimal or as the decimal that SQL makes of `0x7ff0a1230` without quotes.
std::optional<uint64_t> parse_address(std::string_view text);
// The moment at which the text, or the start of such a text, sorts among those of times.
std::optional<double> parse_time_value(std::string_view text);

}  // namespace culprit
