// The tables and functions, described.
#pragma once

#include "tables/definition.h"

namespace culprit {

// For people: of one table, or else of all, and of the functions. Throws UsageError.
std::string schema_text(std::string_view table = "");
// The same for programs.
std::string schema_json(std::string_view table = "");

// The members of a table's object in JSON, without the arguments.
std::string table_members_json(const TableDefinition& table);
// The columns that a whole table has.
std::span<const ColumnDefinition> listed_columns(const TableDefinition& table);

}  // namespace culprit
