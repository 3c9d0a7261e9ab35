#pragma once

#include <cmath>
#include <limits>
#include <optional>

namespace culprit {

// An optional figure in four bytes, for rows that come by the million.
class MaybeFloat {
 public:
  MaybeFloat() = default;
  MaybeFloat(double value) : value_(static_cast<float>(value)) {}
  MaybeFloat(std::optional<double> value) : value_(value ? static_cast<float>(*value) : none) {}

  explicit operator bool() const { return !std::isnan(value_); }
  double operator*() const { return value_; }
  [[nodiscard]] double value_or(double otherwise) const { return *this ? value_ : otherwise; }
  [[nodiscard]] std::optional<double> get() const { return *this ? std::optional<double>(value_) : std::nullopt; }

 private:
  static constexpr float none = std::numeric_limits<float>::quiet_NaN();
  float value_ = none;
};

}  // namespace culprit
