// What the parts of the bridge to SQLite share.
#pragma once

#include <sqlite3.h>

#include <exception>
#include <map>

#include "tables/definition.h"
#include "tables/sql/join_index.h"

namespace culprit {

inline constexpr const char* address_collation = "address";

struct Session {
  Dataset& data;
  // These last for one query.
  const Errand* errand = nullptr;
  std::exception_ptr failure;
  std::map<std::pair<const TableDefinition*, std::string>, JoinIndex> indexes;

  // No exception may pass through SQLite, so it waits here until SQLite has given up.
  template <class Work>
  int guarded(Work work) {
    try {
      work();
      return SQLITE_OK;
    } catch (...) {
      failure = std::current_exception();
      return SQLITE_ERROR;
    }
  }
};

// Text is borrowed from SQLite, and a blob becomes hexadecimal.
Value value_from(sqlite3_value* value);
void set_result(sqlite3_context* context, const Value& value);

void add_virtual_tables(sqlite3* connection, Session& session);
void add_functions(sqlite3* connection, Session& session);

// The error of the last call, on one line, with its place in the SQL and the nearest names.
std::string explain_error(sqlite3* connection, std::string_view sql);
// "line 2, column 8"
std::string place_in(std::string_view sql, size_t offset);

}  // namespace culprit
