#include "tables/schema.h"

#include <fmt/core.h>

#include "base/wording.h"
#include "tables/row_text.h"
#include "tables/sql/functions.h"

namespace culprit {
namespace {

// To other programs, an address is text.
std::string_view type_name(ColumnType type) {
  return std::to_array<std::string_view>({"text", "integer", "real", "boolean", "timestamp", "text", "json"})
      .at(static_cast<size_t>(type));
}

std::vector<const TableDefinition*> described_tables(std::string_view name) {
  if (!name.empty()) return {&table_named(name)};
  std::vector<const TableDefinition*> tables;
  for (const auto& table : all_tables()) tables.push_back(table.get());
  return tables;
}

// `heap_objects([instance_of])`
std::string usage_of(const TableDefinition& table) {
  const ColumnDefinition& last = table.columns.back();
  if (last.role != Role::argument) return std::string(table.name);
  return table.needs_argument ? fmt::format("{}({})", table.name, last.name)
                              : fmt::format("{}[({})]", table.name, last.name);
}

std::string usage_of(const SqlFunction& function) {
  return fmt::format("{}({}{})", function.name, function.parameters, function.takes_heap ? "[, heap]" : "");
}

}  // namespace

std::span<const ColumnDefinition> listed_columns(const TableDefinition& table) {
  return std::span(table.columns).first(table.columns.size() - (table.columns.back().role == Role::argument ? 1 : 0));
}

std::string schema_text(std::string_view table) {
  std::vector<std::string> parts;
  for (const TableDefinition* described : described_tables(table)) {
    std::string& part = parts.emplace_back(fmt::format("{}: {}\n", usage_of(*described), described->description));
    for (const ColumnDefinition& column : described->columns) {
      part += fmt::format("  {:<18}{:<11}{}\n", column.name,
                          column.role == Role::argument ? "argument" : type_name(column.type), column.description);
    }
  }
  if (table.empty()) {
    std::string& part = parts.emplace_back("Functions, beside SQLite's own:\n");
    for (const SqlFunction& function : sql_functions())
      part += fmt::format("  {:<29} {}\n", usage_of(function), function.description);
  }
  return joined(parts, "\n");
}

std::string table_members_json(const TableDefinition& table) {
  std::vector<std::string> columns;
  for (const ColumnDefinition& column : listed_columns(table)) {
    columns.push_back(fmt::format(R"(      {{"name": "{}", "type": "{}", "description": {}}})", column.name,
                                  type_name(column.type), as_json(column.description)));
  }
  return fmt::format("\"name\": \"{}\", \"description\": {}, \"columns\": [\n{}]", table.name,
                     as_json(table.description), joined(columns, ",\n"));
}

std::string schema_json(std::string_view table) {
  std::vector<std::string> tables;
  for (const TableDefinition* described : described_tables(table))
    tables.push_back(fmt::format(R"(    {{"usage": "{}", {}}})", usage_of(*described), table_members_json(*described)));
  std::vector<std::string> functions;
  for (const SqlFunction& function : sql_functions()) {
    functions.push_back(
        fmt::format(R"(    {{"usage": "{}", "description": {}}})", usage_of(function), as_json(function.description)));
  }
  return fmt::format("{{\n  \"tables\": [\n{}],\n  \"functions\": [\n{}]\n}}\n", joined(tables, ",\n"),
                     joined(functions, ",\n"));
}

}  // namespace culprit
