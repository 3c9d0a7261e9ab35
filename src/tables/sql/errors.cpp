#include <fmt/core.h>

#include "base/scan.h"
#include "tables/near_names.h"
#include "tables/sql/functions.h"
#include "tables/sql/session.h"

namespace culprit {
namespace {

std::vector<std::string> names_of_kind(std::string_view kind, std::string_view lower_sql) {
  std::vector<std::string> names;
  if (kind == "function") {
    names = {"count", "sum", "avg", "min", "max", "group_concat", "length", "substr", "instr", "round", "json_extract"};
    for (const SqlFunction& function : sql_functions()) names.emplace_back(function.name);
  }
  for (const auto& table : all_tables()) {
    if (kind == "table") names.emplace_back(table->name);
    if (kind != "column" || !contains(lower_sql, table->name)) continue;
    for (const ColumnDefinition& column : table->columns) names.emplace_back(column.name);
  }
  return names;
}

// Ubuntu 22.04 has an SQLite that does not say.
int stated_offset([[maybe_unused]] sqlite3* connection) {
#if SQLITE_VERSION_NUMBER >= 3038000
  return sqlite3_error_offset(connection);
#else
  return -1;
#endif
}

// Where the name stands as a word of its own, or -1.
int offset_of_word(std::string_view sql, std::string_view name) {
  const auto is_in_word = [&](size_t at) {
    return at < sql.size() && (is_letter(sql[at]) || is_digit(sql[at]) || sql[at] == '_');
  };
  for (size_t at = sql.find(name); at != std::string_view::npos; at = sql.find(name, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + name.size())) return static_cast<int>(at);
  }
  return -1;
}

}  // namespace

std::string place_in(std::string_view sql, size_t offset) {
  const std::string_view earlier = sql.substr(0, offset);
  const auto starts_character = [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) != 0x80; };
  return fmt::format("line {}, column {}", std::ranges::count(earlier, '\n') + 1,
                     std::ranges::count_if(after_last(earlier, '\n'), starts_character) + 1);
}

std::string explain_error(sqlite3* connection, std::string_view sql) {
  const std::string message = sqlite3_errmsg(connection);
  const std::string lower_sql = in_lower_case(sql);
  int offset =
      message == "incomplete input" ? static_cast<int>(trim(sql).end() - sql.begin()) : stated_offset(connection);
  std::string hint;
  if (std::string_view rest = message; take(rest, "no such ")) {
    const std::string_view name = before(after(rest, ": "), " - ");
    if (offset < 0 && !name.empty()) offset = offset_of_word(lower_sql, in_lower_case(name));
    const bool is_quoted = offset >= 0 && sql.substr(static_cast<size_t>(offset)).starts_with('"');
    hint = is_quoted ? "; text stands in single quotes"
                     : hint_for(after_last(name, '.'), names_of_kind(before(rest, ":"), lower_sql));
  } else if (take(rest, "near \"")) {
    hint = hint_for(before(rest, "\""), {"select", "from", "where", "group", "order", "having", "limit", "join"}, "");
    if (rest.starts_with(".\"")) hint = "; `culprit query --schema` lists the tables";
  }
  return message + (offset >= 0 ? ", at " + place_in(sql, static_cast<size_t>(offset)) : "") + hint;
}

}  // namespace culprit
