#include "render/text_table.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "render/chart.h"
#include "render/printable.h"
#include "render/sentences.h"

namespace culprit {
namespace {

struct LaidColumn {
  size_t index = 0;
  size_t width = 0;
  bool is_figure = false;
  std::vector<std::string> texts;  // the title, then the cells
};

std::vector<LaidColumn> lay_out(const Table& table, const Report& report) {
  constexpr size_t widest_cell = 70;
  std::vector<LaidColumn> laid;
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    if (column.unit == Unit::lines || is_blank(table, index)) continue;
    LaidColumn& out = laid.emplace_back(
        LaidColumn{index, 0, column.unit != Unit::words && column.unit != Unit::name, {std::string(column.title)}});
    for (const auto& row : table.rows)
      out.texts.push_back(printable(shortened(cell_text(row[index], column, report), widest_cell)));
    for (const std::string& text : out.texts) out.width = std::max(out.width, display_width(text));
  }
  return laid;
}

void write_row(const std::vector<LaidColumn>& columns, size_t position, Style style, Terminal& out) {
  size_t start = 2;
  for (const LaidColumn& column : columns) {
    const std::string& text = column.texts[position];
    out.pad_to(start + (column.is_figure ? column.width - display_width(text) : 0)).write(text, style);
    start += column.width + 2;
  }
  out.end_line();
}

void write_record(const Table& table, Terminal& out) {
  constexpr size_t title_width = 26;
  constexpr size_t cell_width = 20;
  out.write(table.title, Style::label).end_line();
  for (size_t index = 0; index < table.columns.size(); ++index) {
    if (is_blank(table, index)) continue;
    out.pad_to(2).write(table.columns[index].title, Style::faint);
    for (size_t position = 0; position < table.rows.size(); ++position) {
      out.pad_to(title_width + position * cell_width).write(format_record_cell(table, position, index));
    }
    out.end_line();
  }
  out.separate();
}

void write_charts(const Table& table, Terminal& out) {
  for (size_t column = 1; column < table.columns.size(); ++column) {
    const std::vector<std::string> lines = draw_chart(table, column, out.width());
    if (!lines.empty()) out.write(table.columns[column].title, Style::label).end_line();
    for (const std::string& line : lines) out.write(line).end_line();
    out.separate();
  }
}

}  // namespace

void write_table(const Table& table, const Report& report, Terminal& out) {
  if (table.rows.empty()) return;
  if (table.layout == Layout::record) return write_record(table, out);
  if (table.layout == Layout::chart) return write_charts(table, out);
  const std::vector<LaidColumn> columns = lay_out(table, report);
  if (!table.title.empty()) out.write(table.title, Style::label).end_line();
  write_row(columns, 0, Style::faint, out);
  for (size_t position = 0; position < table.rows.size(); ++position) {
    const auto* lines = std::get_if<std::vector<std::string>>(&table.rows[position].back());
    write_row(columns, position + 1, lines != nullptr ? Style::strong : Style::plain, out);
    if (lines == nullptr) continue;
    for (const std::string& line : *lines)
      out.pad_to(columns.front().width + 6)
          .write(line, line.starts_with("...") ? Style::faint : Style::plain)
          .end_line();
  }
  if (table.omitted_rows > 0)
    out.write(fmt::format("  ... and {} more (--limit 0 shows all)", format_count(table.omitted_rows)), Style::faint)
        .end_line();
  out.separate();
}

}  // namespace culprit
