#pragma once

#include <functional>

#include "tables/definition.h"
#include "view/query_result.h"

struct sqlite3;

namespace culprit {

struct Session;

struct Query {
  std::string sql;
  Contents contents = Contents::masked;
  double most_seconds = INFINITY;
};

struct Paging {
  size_t offset = 0;
  size_t most_rows = 100;
  size_t most_bytes = size_t{1} << 20U;  // but one row at least
  size_t longest_text = 10'000;
};

// SQL over a dataset: one statement that only reads. For one thread at a time; another can stop it through `Progress`.
// All of it throws UsageError, with a message of one line.
class Database {
 public:
  struct Receiver {
    std::function<void(const std::vector<std::string>& names)> columns;  // no two alike
    std::function<bool(std::span<const Value> row)> row;                 // returns whether it wants more
  };

  explicit Database(Dataset& data);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  void run(const Query& query, const Progress& progress, const Receiver& receiver);
  QueryResult page(const Query& query, const Paging& paging, const Progress& progress);

  // Finds most mistakes before any evidence is read.
  static void check(const std::string& sql);

 private:
  std::unique_ptr<Session> session_;
  sqlite3* connection_ = nullptr;
};

}  // namespace culprit
