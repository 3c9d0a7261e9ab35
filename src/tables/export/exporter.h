#pragma once

#include "tables/definition.h"
#include "tables/export/export_folder.h"
#include "tables/row_text.h"

namespace culprit {

struct ExportOptions {
  std::string folder;
  RowFormat format = RowFormat::jsonl;
  // Tables, `stacks` and `traces`. To choose none is to choose all.
  std::vector<std::string> chosen;
  std::vector<std::string> skipped;
  bool replaces = false;
  Contents contents = Contents::masked;
};

// Writes tables, stacks and traces to a folder, where they appear whole or not at all. Throws UsageError.
class Exporter {
 public:
  explicit Exporter(ExportOptions options);

  // No two datasets may have the same id for a process.
  void add(Dataset& data, Progress& progress);
  // Says in a few words what was written.
  std::string finish();

 private:
  struct TableFile {
    const TableDefinition* table;
    std::string name;
    RowText rows;
    ExportFolder::File file;
    uint64_t count = 0;
  };

  [[nodiscard]] bool wants(std::string_view name) const;
  void add_profiles(const ProcessSource& source, const Errand& errand);
  void write_file(const std::string& name, std::string contents);
  [[nodiscard]] std::string duckdb_views() const;

  ExportOptions options_;
  ExportFolder folder_;
  std::vector<TableFile> tables_;
  std::vector<std::string> profiles_;  // these two as in the schema
  std::vector<std::string> traces_;
};

}  // namespace culprit
