#include "render/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace culprit {

std::vector<std::string> draw_chart(const Table& table, size_t column, size_t width) {
  constexpr size_t scale_width = 10;
  constexpr size_t height = 5;
  constexpr auto blocks = std::to_array<std::string_view>({" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  const size_t bars = std::min(table.rows.size(), width - scale_width - 2);
  std::vector<std::optional<double>> values(bars);
  for (size_t row = 0; row < table.rows.size(); ++row) {
    std::optional<double>& highest = values[row * bars / table.rows.size()];
    if (const auto* value = std::get_if<double>(&table.rows[row][column]))
      highest = std::max(highest.value_or(0), *value);
  }
  const double top = values.empty() ? 0 : std::ranges::max(values).value_or(0);
  if (top <= 0) return {};
  std::vector<std::string> lines;
  for (size_t level = height; level-- > 0;) {
    const std::string scale = level == height - 1 ? format_cell(top, table.columns[column].unit)
                              : level == 0        ? "0"
                                                  : "";
    std::string& line = lines.emplace_back(fmt::format("{:>{}} │", scale, scale_width));
    for (const std::optional<double>& value : values) {
      // Even the least value shows.
      const double eighths = value ? std::max(1.0, std::round(*value / top * height * 8)) : 0;
      line += blocks.at(static_cast<size_t>(std::clamp(eighths - static_cast<double>(level) * 8, 0.0, 8.0)));
    }
  }
  const std::string from = format_cell(table.rows.front()[0], table.columns[0].unit);
  lines.push_back(fmt::format("{:{}}{}{:>{}}", "", scale_width + 2, from,
                              format_cell(table.rows.back()[0], table.columns[0].unit),
                              bars - std::min(bars, from.size())));
  return lines;
}

}  // namespace culprit
