#pragma once

#include "tables/export/exporter.h"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's
class App;
}

namespace culprit {

// Of `query` and `export`.
struct TableOptions {
  std::string sql;  // with `shows_schema`, a table or nothing
  bool shows_schema = false;
  std::string format;
  std::optional<size_t> most_rows;  // 0 for all
  double most_seconds = INFINITY;
  bool shows_secrets = false;
  ExportOptions exporting;
};

// The first must come before the paths are added.
void add_query_options(CLI::App& app, TableOptions& options, std::string& output_path);
void add_export_options(CLI::App& app, TableOptions& options);

}  // namespace culprit
