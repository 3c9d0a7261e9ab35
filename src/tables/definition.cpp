#include "tables/definition.h"

#include "base/failure.h"
#include "base/wording.h"
#include "tables/near_names.h"

namespace culprit {

void Errand::check() const {
  if (progress.is_abandoned) throw UsageError("interrupted");
  if (std::isfinite(most_seconds) &&
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > most_seconds)
    throw UsageError("the query was stopped after " + format_duration(most_seconds));
}

std::optional<std::string_view> Lookup::text(std::string_view column) const {
  for (const auto& [name, value] : equal) {
    if (name == column) return value.text();
  }
  return std::nullopt;
}

std::optional<double> Lookup::number(std::string_view column) const {
  for (const auto& [name, value] : equal) {
    if (name == column) return value.number();
  }
  return std::nullopt;
}

TableDefinition::TableDefinition(const TableFacts& facts)
    : TableFacts(facts), columns{{"process", ColumnType::text, "`p1`, as in the JSON report", Role::scope}} {}

std::unique_ptr<Block> TableDefinition::next_block(Scan& scan) const {
  const auto wanted = scan.lookup.text("process");
  while (scan.process < scan.errand.data.sources.size()) {
    const ProcessReport* process = scan.source().report;
    std::unique_ptr<Block> block;
    scan.has_more = false;
    if (process != nullptr ? !wanted || wanted == process->id : has_strays) {
      scan.errand.check();
      block = block_at(scan);
    }
    if (!scan.has_more) {
      ++scan.process;
      scan.rows_before = scan.part = scan.position = 0;
    }
    if (block != nullptr && block->size() > 0) return block;
  }
  return nullptr;
}

const Tables& all_tables() {
  static const Tables all = [] {
    Tables tables;
    for (const auto add : {add_report_tables, add_thread_tables, add_memory_tables, add_heap_tables, add_event_tables})
      add(tables);
    return tables;
  }();
  return all;
}

const TableDefinition& table_named(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& table : all_tables()) {
    if (table->name == name) return *table;
    names.emplace_back(table->name);
  }
  throw UsageError("there is no table " + code(name) + hint_for(name, names));
}

}  // namespace culprit
