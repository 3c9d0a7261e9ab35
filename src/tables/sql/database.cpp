#include "tables/sql/database.h"

#include <set>

#include "base/failure.h"
#include "base/wording.h"
#include "tables/sql/session.h"

namespace culprit {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

constexpr const char* only_reading =
    "queries only read: write a SELECT, and see `culprit query --schema` for the tables";

// SQLite calls these statements read-only, or carries them out while it is still parsing.
int authorize(void* /*unused*/, int action, const char* /*unused*/, const char* /*unused*/, const char* /*unused*/,
              const char* /*unused*/) {
  const bool changes_something = action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_PRAGMA ||
                                 action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
  return changes_something ? SQLITE_DENY : SQLITE_OK;
}

Statement prepare(sqlite3* connection, const std::string& sql) {
  if (sql.find('\0') != std::string::npos) throw UsageError("the query holds a zero byte");
  sqlite3_stmt* prepared = nullptr;
  const char* rest = nullptr;
  const int status = sqlite3_prepare_v2(connection, sql.c_str(), -1, &prepared, &rest);
  Statement statement(prepared, sqlite3_finalize);
  if (status == SQLITE_AUTH || std::string_view(sqlite3_errmsg(connection)).ends_with("may not be modified"))
    throw UsageError(only_reading);
  if (status != SQLITE_OK) throw UsageError(explain_error(connection, sql));
  if (statement == nullptr) throw UsageError("the query is empty; try `SELECT * FROM findings`");
  if (sqlite3_stmt_readonly(prepared) == 0 || sqlite3_column_count(prepared) == 0) throw UsageError(only_reading);
  if (sqlite3_bind_parameter_count(prepared) > 0) throw UsageError("a query takes no parameters; write the values in");
  const bool is_last = sqlite3_prepare_v2(connection, rest, -1, &prepared, nullptr) == SQLITE_OK && prepared == nullptr;
  sqlite3_finalize(prepared);
  if (!is_last)
    throw UsageError("give one statement at a time; the first ends at " +
                     place_in(sql, static_cast<size_t>(rest - sql.c_str()) - 1));
  return statement;
}

std::vector<std::string> column_names(sqlite3_stmt* statement) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (int column = 0; column < sqlite3_column_count(statement); ++column) {
    const std::string given = sqlite3_column_name(statement, column);
    std::string name = given;
    for (int repeat = 2; !taken.insert(name).second; ++repeat) name = given + '_' + std::to_string(repeat);
    names.push_back(name);
  }
  return names;
}

Cell cell_of_value(const Value& value, size_t longest_text) {
  if (const auto words = value.text()) return shortened(*words, longest_text);
  return value.whole() != nullptr ? Cell(*value.whole()) : optional_cell(value.number());
}

}  // namespace

Database::Database(Dataset& data) : session_(std::make_unique<Session>(Session{data})) {
  if (sqlite3_open_v2(":memory:", &connection_, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK) {
    sqlite3_close(connection_);
    throw std::bad_alloc();
  }
  // Sorting spills to nameless temporary files long before this.
  sqlite3_hard_heap_limit64(int64_t{1} << 30U);
  sqlite3_limit(connection_, SQLITE_LIMIT_LENGTH, 64 << 20U);
  sqlite3_limit(connection_, SQLITE_LIMIT_ATTACHED, 0);
  // A misspelt name in double quotes would pass for text.
  for (const int feature :
       {SQLITE_DBCONFIG_DQS_DML, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER})
    sqlite3_db_config(connection_, feature, 0, nullptr);
  std::array<const char*, 3> kept_modules{"json_each", "json_tree", nullptr};
  sqlite3_drop_modules(connection_, kept_modules.data());
  sqlite3_exec(connection_, "PRAGMA cache_size = -16384; PRAGMA threads = 2", nullptr, nullptr, nullptr);
  sqlite3_set_authorizer(connection_, authorize, nullptr);
  add_virtual_tables(connection_, *session_);
  add_functions(connection_, *session_);
  constexpr int steps_between_checks = 2000;
  const auto poll = [](void* state) {
    Session& session = *static_cast<Session*>(state);
    return session.errand != nullptr ? session.guarded([&] { session.errand->check(); }) : SQLITE_OK;
  };
  sqlite3_progress_handler(connection_, steps_between_checks, poll, session_.get());
}

Database::~Database() { sqlite3_close(connection_); }

void Database::check(const std::string& sql) {
  Dataset nothing;
  prepare(Database(nothing).connection_, sql);
}

void Database::run(const Query& query, const Progress& progress, const Receiver& receiver) {
  const Errand errand{session_->data, progress, query.contents, query.most_seconds};
  const std::unique_ptr<Session, void (*)(Session*)> tidying(session_.get(), [](Session* session) {
    session->errand = nullptr;
    session->failure = nullptr;
    session->indexes.clear();
  });
  const Statement statement = prepare(connection_, query.sql);
  session_->errand = &errand;
  const std::vector<std::string> names = column_names(statement.get());
  receiver.columns(names);
  std::vector<Value> row(names.size());
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    for (size_t column = 0; column < row.size(); ++column)
      row[column] = value_from(sqlite3_column_value(statement.get(), static_cast<int>(column)));
    if (!receiver.row(row)) return;
  }
  if (session_->failure) std::rethrow_exception(session_->failure);
  if (status == SQLITE_NOMEM) throw UsageError("the query needs more than 1 GiB of memory");
  if (status != SQLITE_DONE) throw UsageError(explain_error(connection_, query.sql));
}

QueryResult Database::page(const Query& query, const Paging& paging, const Progress& progress) {
  QueryResult result;
  size_t skipped = 0;
  size_t bytes = 0;
  const auto take_row = [&](std::span<const Value> row) {
    if (skipped++ < paging.offset) return true;
    for (const Value& value : row) bytes += 8 + std::min(value.text().value_or("").size(), paging.longest_text);
    result.has_more = result.rows.size() >= paging.most_rows || (bytes > paging.most_bytes && !result.rows.empty());
    if (result.has_more) return false;
    std::vector<Cell>& cells = result.rows.emplace_back();
    for (const Value& value : row) cells.push_back(cell_of_value(value, paging.longest_text));
    return true;
  };
  run(query, progress, {[&](const std::vector<std::string>& names) { result.columns = names; }, take_row});
  return result;
}

}  // namespace culprit
