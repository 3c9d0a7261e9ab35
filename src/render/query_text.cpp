#include "render/query_text.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "render/printable.h"
#include "render/terminal.h"

namespace culprit {
namespace {

struct QueryColumn {
  size_t width = 0;
  bool has_text = false;
};

void write_query_row(const std::vector<Cell>& row, const std::vector<QueryColumn>& columns, Style style,
                     Terminal& out) {
  std::vector<std::string> texts(row.size());
  std::ranges::transform(row, texts.begin(), query_cell_text);
  std::vector<std::string_view> rests(texts.begin(), texts.end());
  do {
    size_t start = 0;
    for (size_t index = 0; index < row.size(); start += columns[index++].width + 2) {
      if (rests[index].empty()) continue;
      const std::string line = printable(take_field(rests[index], '\n'));
      out.pad_to(start + (columns[index].has_text ? 0 : columns[index].width - display_width(line)))
          .write(line, row[index] == Cell() ? Style::faint : style);
    }
    out.end_line();
  } while (!std::ranges::all_of(rests, &std::string_view::empty));
}

}  // namespace

std::string query_cell_text(const Cell& cell) {
  if (const auto* whole = std::get_if<int64_t>(&cell)) return std::to_string(*whole);
  // More digits would show the noise in a sum.
  if (const auto* figure = std::get_if<double>(&cell)) return fmt::format("{:.13g}", *figure);
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr ? *text : "NULL";
}

std::string render_query(const QueryResult& result, const RenderOptions& options) {
  std::vector<QueryColumn> columns(result.columns.size());
  const auto measure = [&](size_t index, const Cell& cell) {
    const std::string text = query_cell_text(cell);
    for (std::string_view rest = text; !rest.empty();)
      columns[index].width = std::max(columns[index].width, display_width(printable(take_field(rest, '\n'))));
  };
  const std::vector<Cell> titles(result.columns.begin(), result.columns.end());
  for (size_t index = 0; index < columns.size(); ++index) {
    measure(index, titles[index]);
    for (const std::vector<Cell>& row : result.rows) {
      measure(index, row[index]);
      columns[index].has_text |= std::holds_alternative<std::string>(row[index]);
    }
  }
  Terminal out(options.has_color, options.width);
  write_query_row(titles, columns, Style::label, out);
  for (const std::vector<Cell>& row : result.rows) write_query_row(row, columns, Style::plain, out);
  return std::move(out).take();
}

}  // namespace culprit
