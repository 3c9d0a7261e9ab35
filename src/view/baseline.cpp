#include "view/baseline.h"

#include <cmath>

#include "base/failure.h"
#include "base/hash.h"
#include "base/wording.h"
#include "view/table_choice.h"

namespace culprit {
namespace {

std::optional<double> figure_in(const Cell& cell) {
  if (const auto* count = std::get_if<int64_t>(&cell)) return static_cast<double>(*count);
  const auto* figure = std::get_if<double>(&cell);
  return figure != nullptr ? std::optional(*figure) : std::nullopt;
}

Cell difference(const Cell& before, const Cell& now) {
  const auto from = figure_in(before);
  const auto to = figure_in(now);
  if (!from || !to) return {};
  return std::holds_alternative<int64_t>(now) ? Cell(static_cast<int64_t>(*to - *from)) : Cell(*to - *from);
}

Table compare_records(Table table, const Table& baseline) {
  const std::vector<Cell> now = table.rows.front();
  table.rows = {baseline.rows.front(), now, {}};
  for (size_t index = 0; index < now.size(); ++index)
    table.rows[2].push_back(difference(table.rows[0][index], now[index]));
  table.columns.insert(table.columns.begin(), {"of", ""});
  for (size_t index = 0; index < table.rows.size(); ++index) {
    table.rows[index].insert(table.rows[index].begin(),
                             std::string(std::to_array({"baseline", "now", "change"}).at(index)));
  }
  return table;
}

std::string identity_of(const std::vector<Cell>& row, const Table& table) {
  std::string identity;
  for (size_t index = 0; index < row.size(); ++index) {
    if (!table.columns[index].identifies) continue;
    const auto* lines = std::get_if<std::vector<std::string>>(&row[index]);
    identity += (lines != nullptr ? joined(*lines, "\n") : format_cell(row[index], Unit::name)) + '\0';
  }
  return identity;
}

// Rows are matched by their identity, and compared by their first count or size.
Table compare_rows(const Table& table, const Table& baseline, size_t most_rows) {
  const auto measure = std::ranges::find_if(
      table.columns, [](const Column& column) { return column.unit == Unit::count || column.unit == Unit::bytes; });
  const auto counted_column = static_cast<size_t>(measure - table.columns.begin());
  struct Pair {
    const std::vector<Cell>* row = nullptr;
    std::array<int64_t, 2> counts{};
  };
  Groups<std::string, Pair> pairs;
  for (const Table* side : {&baseline, &table}) {
    for (const auto& row : side->rows) {
      Pair& pair = pairs[identity_of(row, table)];
      pair.row = &row;
      pair.counts.at(side == &table ? 1 : 0) += static_cast<int64_t>(figure_in(row[counted_column]).value_or(0));
    }
  }
  std::vector<Pair> ordered;
  for (const auto& entry : pairs) ordered.push_back(entry.second);
  std::ranges::stable_sort(ordered, std::greater(),
                           [](const Pair& pair) { return std::abs(pair.counts[1] - pair.counts[0]); });

  Table result{table.section,
               table.key,
               table.title,
               {{"baseline", "baseline", measure->unit},
                {"now", "now", measure->unit},
                {"change", "change", measure->unit == Unit::count ? Unit::change : measure->unit}}};
  const auto is_kept = [](const Column& column) { return column.identifies || column.key == "name"; };
  std::ranges::copy_if(table.columns, std::back_inserter(result.columns), is_kept);
  TableChoice{.most_rows = most_rows}.fill(result, ordered, [&](const Pair& pair) {
    std::vector<Cell> row{pair.counts[0], pair.counts[1], pair.counts[1] - pair.counts[0]};
    for (size_t index = 0; index < table.columns.size(); ++index) {
      if (is_kept(table.columns[index])) row.push_back((*pair.row)[index]);
    }
    return row;
  });
  return result;
}

}  // namespace

void compare_with_baseline(Report& report, const Report& baseline, size_t most_rows) {
  const auto before = std::find_if(baseline.processes.rbegin(), baseline.processes.rend(),
                                   [](const ProcessReport& process) { return !process.tables.empty(); });
  if (before == baseline.processes.rend()) throw UsageError("the baseline holds no evidence of this kind");
  for (ProcessReport& process : report.processes) {
    std::vector<Table> compared;
    for (size_t index = 0; index < process.tables.size(); ++index) {
      const Table& table = process.tables[index];
      if (table.layout == Layout::record) compared.push_back(compare_records(table, before->tables.at(index)));
      if (std::ranges::any_of(table.columns, &Column::identifies))
        compared.push_back(compare_rows(table, before->tables.at(index), most_rows));
    }
    process.tables = std::move(compared);
    process.synopsis += "; the baseline has " + before->synopsis;
  }
}

}  // namespace culprit
