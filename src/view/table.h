#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/symbol.h"

namespace culprit {

enum class Unit : uint8_t {
  words,  // our own text
  name,   // text from evidence
  count,
  number,  // an id or any other figure that is shown as it is
  change,  // a count with a sign
  seconds,
  uptime,  // seconds, to the last digit that tells two events apart
  share,
  per_second,
  bytes,
  bytes_per_second,
  lines,  // shown below the row
};

struct Column {
  std::string_view key;    // in JSON
  std::string_view title;  // elsewhere
  Unit unit = Unit::words;
  bool identifies = false;  // rows of two reports are the same thing if all such cells are equal
};

// Empty where the evidence does not hold the figure.
using Cell = std::variant<std::monostate, int64_t, double, std::string, std::vector<std::string>>;

inline Cell count_cell(size_t count) { return static_cast<int64_t>(count); }
inline Cell symbol_cell(Symbol symbol) { return symbol.empty() ? Cell() : Cell(symbol.str()); }
template <class Value>
Cell optional_cell(const std::optional<Value>& value) {
  return value ? Cell(*value) : Cell();
}

enum class Layout : uint8_t {
  rows,
  record,  // each column is a line
  chart,   // each column is drawn against the first
};

// A detail view. Renderers lay out any table, so a new one needs no code in them.
struct Table {
  std::string_view section;
  std::string_view key;
  std::string_view title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  size_t omitted_rows = 0;
  Layout layout = Layout::rows;
};

// Whether the column has no value in any row.
bool is_blank(const Table& table, size_t column);

// The cell of a record as a person reads it. In a comparison, the change has its sign.
std::string format_record_cell(const Table& table, size_t row, size_t column);

// The cell as a person reads it; `-` when it is empty.
std::string format_cell(const Cell& cell, Unit unit);

}  // namespace culprit
