#include "view/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/wording.h"

namespace culprit {

bool is_blank(const Table& table, size_t column) {
  return std::ranges::all_of(table.rows,
                             [&](const auto& row) { return std::holds_alternative<std::monostate>(row[column]); });
}

std::string format_record_cell(const Table& table, size_t row, size_t column) {
  const Cell& cell = table.rows[row][column];
  const bool is_rise =
      table.rows[row].front() == Cell("change") &&
      (std::holds_alternative<double>(cell) ? cell > Cell(0.0)
                                            : std::holds_alternative<int64_t>(cell) && cell > Cell(int64_t{0}));
  return (is_rise ? "+" : "") + format_cell(cell, table.columns[column].unit);
}

std::string format_cell(const Cell& cell, Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* count = std::get_if<int64_t>(&cell)) {
    if (unit == Unit::number) return std::to_string(*count);
    if (unit == Unit::bytes) return format_cell(static_cast<double>(*count), unit);
    const std::string_view sign = *count < 0 ? "-" : *count > 0 && unit == Unit::change ? "+" : "";
    return std::string(sign) + format_count(static_cast<size_t>(std::abs(*count)));
  }
  const auto* figure = std::get_if<double>(&cell);
  if (figure == nullptr) return "-";
  if (*figure < 0) return "-" + format_cell(-*figure, unit);
  if (unit == Unit::number) return fmt::format("{:g}", *figure);
  if (unit == Unit::seconds) return format_duration(*figure);
  if (unit == Unit::uptime) return fmt::format("{:.1f} s", *figure);
  if (unit == Unit::bytes) return format_bytes(*figure);
  if (unit == Unit::bytes_per_second) return format_byte_rate(*figure);
  return unit == Unit::share ? format_share(*figure) : format_rate(*figure);
}

}  // namespace culprit
