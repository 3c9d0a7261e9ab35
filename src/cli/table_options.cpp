#include "cli/table_options.h"

#include <CLI/CLI.hpp>

namespace culprit {

void add_query_options(CLI::App& app, TableOptions& options, std::string& output_path) {
  app.add_option("SQL", options.sql, "One SELECT in SQLite's dialect; - reads it from standard input")->type_name("");
  app.add_flag("--schema", options.shows_schema,
               "Describe all tables and functions instead, or the table that follows");
  app.add_option("--format", options.format, "The output format")
      ->check(CLI::IsMember({"text", "csv", "json", "jsonl"}))
      ->type_name("");
  app.add_option("-o,--output", output_path, "Write to this file; .csv, .json and .jsonl pick the format")
      ->type_name("FILE");
  app.add_option_function<size_t>(
         "--limit", [&](size_t rows) { options.most_rows = rows; },
         "Rows to print; 0 for all, which is the default except for text, where it is 1000")
      ->check(CLI::Range(0, INT_MAX).description(""))
      ->type_name("N");
  app.add_option("--timeout", options.most_seconds, "Stop the query after this long")
      ->check(CLI::Range(0.001, 1e9).description(""))
      ->type_name("SECONDS");
  app.add_flag("--secrets", options.shows_secrets, "Mask nothing in strings, or in the fields of recorded events");
  app.footer("For example: culprit query \"SELECT state, count(*) FROM threads GROUP BY state\" threads.txt");
}

void add_export_options(CLI::App& app, TableOptions& options) {
  ExportOptions& exporting = options.exporting;
  app.add_option("-o,--output", exporting.folder, "The folder to write to")->required()->type_name("DIR");
  app.add_option("--format", options.format, "Of the tables; jsonl by default")
      ->check(CLI::IsMember({"jsonl", "csv"}))
      ->type_name("");
  for (CLI::Option* list :
       {app.add_option("--tables", exporting.chosen, "Only these tables; `stacks` and `traces` count as such"),
        app.add_option("--skip", exporting.skipped, "All but these, such as heap_references,jfr_events")})
    list->delimiter(',')->allow_extra_args(false)->type_name("LIST");
  app.add_flag("--overwrite", exporting.replaces, "Replace an earlier export in that folder");
  app.add_flag("--secrets", options.shows_secrets, "Mask nothing in the fields of recorded events");
}

}  // namespace culprit
