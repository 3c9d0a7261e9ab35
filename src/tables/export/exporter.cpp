#include "tables/export/exporter.h"

#include <fmt/core.h>

#include "base/failure.h"
#include "base/scan.h"
#include "base/wording.h"
#include "tables/export/profiles.h"
#include "tables/export/trace.h"
#include "tables/schema.h"

namespace culprit {
namespace {

std::string_view extension_of(RowFormat format) { return format == RowFormat::csv ? "csv" : "jsonl"; }

std::vector<std::string> exported_names() {
  std::vector<std::string> names{"duckdb.sql", "profiles", "traces"};
  for (const auto& table : all_tables()) {
    for (const RowFormat format : {RowFormat::jsonl, RowFormat::csv})
      names.push_back(fmt::format("{}.{}", table->name, extension_of(format)));
  }
  return names;
}

ExportOptions checked(ExportOptions options) {
  for (const auto* names : {&options.chosen, &options.skipped}) {
    for (const std::string& name : *names) {
      if (!is_one_of(name, {"stacks", "traces"}) && table_named(name).needs_argument)
        throw UsageError(code(name) + " is only for queries");
    }
  }
  return options;
}

std::string_view duckdb_type(ColumnType type) {
  return std::to_array<std::string_view>({"VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP", "VARCHAR", "VARCHAR"})
      .at(static_cast<size_t>(type));
}

}  // namespace

Exporter::Exporter(ExportOptions options)
    : options_(checked(std::move(options))), folder_(options_.folder, exported_names(), options_.replaces) {
  for (const auto& table : all_tables()) {
    if (table->needs_argument || !wants(table->name)) continue;
    std::vector<RowText::Heading> headings;
    for (const ColumnDefinition& column : listed_columns(*table))
      headings.push_back({column.name, column.type == ColumnType::boolean});
    const std::string name = fmt::format("{}.{}", table->name, extension_of(options_.format));
    tables_.push_back({table.get(), name, {options_.format, headings}, folder_.create(name)});
    tables_.back().file.text = tables_.back().rows.header();
  }
}

bool Exporter::wants(std::string_view name) const {
  return (options_.chosen.empty() || std::ranges::count(options_.chosen, name) > 0) &&
         std::ranges::count(options_.skipped, name) == 0;
}

void Exporter::add(Dataset& data, Progress& progress) {
  for (const ProcessSource& source : data.sources) {
    for (const EvidenceEntry* entry : source.evidence) {
      if (entry->was_read() && options_.replaces) folder_.protect(entry->path);
    }
  }
  const Errand errand{data, progress, options_.contents};
  progress.begin("Exporting");
  for (TableFile& out : tables_) {
    const size_t columns = listed_columns(*out.table).size();
    Scan scan{errand};
    while (const std::unique_ptr<Block> block = out.table->next_block(scan)) {
      for (size_t row = 0; row < block->size(); ++row, ++out.count) {
        for (size_t column = 0; column < columns; ++column)
          out.rows.append(out.file.text, column, block->value(row, column));
        out.file.text += '\n';
        out.file.write_if_full();
      }
    }
    progress.share = progress.share + 1.0 / static_cast<double>(tables_.size() + 1);
  }
  for (const ProcessSource& source : data.sources) {
    if (source.facts == nullptr) continue;
    if (wants("stacks")) add_profiles(source, errand);
    if (const auto name = wants("traces") ? write_trace(source, errand, folder_) : std::nullopt)
      traces_.push_back(fmt::format(R"(    {{"process": "{}", "file": "{}"}})", source.report->id, *name));
  }
  errand.check();
}

void Exporter::add_profiles(const ProcessSource& source, const Errand& errand) {
  for (const StackProfile& profile : stack_profiles_of(source)) {
    errand.check();
    const std::string stem = fmt::format("profiles/{}-{}", source.report->id, profile.name);
    write_file(stem + ".folded", as_folded(profile));
    write_file(stem + ".pb", as_pprof(profile));
    profiles_.push_back(fmt::format(
        R"(    {{"process": "{0}", "name": "{1}", "unit": "{2}", "folded": "{3}.folded", "pprof": "{3}.pb"}})",
        source.report->id, profile.name, profile.unit, stem));
  }
}

void Exporter::write_file(const std::string& name, std::string contents) {
  ExportFolder::File file = folder_.create(name);
  file.text = std::move(contents);
  file.write();
}

std::string Exporter::duckdb_views() const {
  std::string sql = "-- In this folder: duckdb -init duckdb.sql\n";
  for (const TableFile& out : tables_) {
    std::vector<std::string> columns;
    for (const ColumnDefinition& column : listed_columns(*out.table))
      columns.push_back(fmt::format("'{}': '{}'", column.name, duckdb_type(column.type)));
    const bool is_csv = options_.format == RowFormat::csv;
    sql += fmt::format("CREATE OR REPLACE VIEW {} AS FROM {}('{}', {}, columns = {{{}}});\n", out.table->name,
                       is_csv ? "read_csv" : "read_json", out.name,
                       is_csv ? R"(header = true, auto_detect = false, escape = '"', allow_quoted_nulls = false)"
                              : "format = 'newline_delimited'",
                       joined(columns, ", "));
  }
  return sql;
}

std::string Exporter::finish() {
  std::vector<std::string> described;
  uint64_t rows = 0;
  size_t filled = 0;
  for (TableFile& out : tables_) {
    out.file.write();
    rows += out.count;
    filled += out.count > 0 ? 1 : 0;
    described.push_back(
        fmt::format(R"(    {{"file": "{}", "rows": {}, {}}})", out.name, out.count, table_members_json(*out.table)));
  }
  write_file("duckdb.sql", duckdb_views());
  write_file(std::string(export_schema_file),
             fmt::format("{}  \"schema_version\": 1,\n  \"format\": \"{}\",\n  \"tables\": [\n{}],\n"
                         "  \"profiles\": [\n{}],\n  \"traces\": [\n{}]\n}}\n",
                         export_schema_start, extension_of(options_.format), joined(described, ",\n"),
                         joined(profiles_, ",\n"), joined(traces_, ",\n")));
  folder_.finish();
  return fmt::format("{} in {}, {} and {}", counted(rows, "row"), counted(filled, "table"),
                     counted(profiles_.size(), "profile"), counted(traces_.size(), "trace"));
}

}  // namespace culprit
