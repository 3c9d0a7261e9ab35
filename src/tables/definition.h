// How a table is defined: its columns, and a function that finds its rows. A row is a few pointers into the model, and
// a cell is worked out only when someone reads it.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "base/progress.h"
#include "tables/dataset.h"

namespace culprit {

enum class ColumnType : uint8_t { text, integer, real, boolean, timestamp, address, json };

// What a table does with a value that it is given for a column.
enum class Role : uint8_t {
  plain,      // nothing
  scope,      // it skips other processes or heap dumps
  partition,  // it finds the many rows with that value
  key,        // it finds the few
  argument,   // the column is hidden, and chooses the rows
};

struct ColumnDefinition {
  std::string_view name;
  ColumnType type = ColumnType::text;
  std::string_view description;
  Role role = Role::plain;
};

// How much is shown of the text that may hold secrets: what is in objects, and in the fields of events.
enum class Contents : uint8_t { withheld, masked, shown };

// What every table and function must know of the query or export at hand.
struct Errand {
  Dataset& data;
  const Progress& progress;
  Contents contents = Contents::masked;
  double most_seconds = INFINITY;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  // Throws UsageError once the work is abandoned or has taken too long.
  void check() const;
};

// The rows that are wanted. A table may give more, except for an argument.
struct Lookup {
  std::vector<std::pair<std::string_view, Value>> equal;  // by the column's name
  std::string_view range_column;
  TimeRange range;      // inclusive; of a timestamp, in seconds
  int class_order = 0;  // of objects: 1 for ascending, -1 for descending, 0 for any

  [[nodiscard]] std::optional<std::string_view> text(std::string_view column) const;
  [[nodiscard]] std::optional<double> number(std::string_view column) const;
  [[nodiscard]] TimeRange range_of(std::string_view column) const {
    return column == range_column ? range : TimeRange{};
  }
};

// One pass through a table.
struct Scan {
  const Errand& errand;
  Lookup lookup;
  size_t process = 0;
  size_t rows_before = 0;  // of that process
  // The table's own place within the process, which starts at 0.
  size_t part = 0;
  size_t position = 0;
  bool has_more = false;
  std::shared_ptr<void> owner;  // of what the latest rows point to, if the model is not

  [[nodiscard]] ProcessSource& source() const { return errand.data.sources[process]; }
  [[nodiscard]] const Facts& facts() const { return *source().facts; }
};

// Some rows of one process.
class Block {
 public:
  virtual ~Block() = default;
  [[nodiscard]] virtual size_t size() const = 0;
  [[nodiscard]] virtual Value value(size_t row, size_t column) const = 0;
  // The same for a row in any scan. Rows that a lookup can skip have an `identity()`; the others go by their place.
  [[nodiscard]] virtual size_t identity(size_t row) const = 0;
};

struct TableFacts {
  std::string_view name;
  std::string_view description;
  double usual_rows = 100;      // for the planner
  bool is_of_objects = false;   // too large for any index but its own
  bool needs_argument = false;  // and so cannot be listed whole
  bool has_strays = false;      // rows of no one process
};

class TableDefinition : public TableFacts {
 public:
  explicit TableDefinition(const TableFacts& facts);
  virtual ~TableDefinition() = default;

  std::vector<ColumnDefinition> columns;  // `process` first, arguments last

  // Never empty; null after the last.
  std::unique_ptr<Block> next_block(Scan& scan) const;

 private:
  virtual std::unique_ptr<Block> block_at(Scan& scan) const = 0;
};

using Tables = std::vector<std::unique_ptr<const TableDefinition>>;

inline constexpr size_t block_rows = 4096;

template <class Row>
class TableOf : public TableDefinition {
 public:
  // Adds the next rows of the scan's process, and returns whether it has more.
  using Fill = bool (*)(Scan& scan, std::vector<Row>& rows);
  using Read = Value (*)(const Row& row);
  struct Column {
    std::string_view name;
    ColumnType type;
    std::string_view description;
    Read read;
    Role role = Role::plain;
  };

  static void add(Tables& tables, const TableFacts& facts, Fill fill, std::initializer_list<Column> defined) {
    tables.emplace_back(new TableOf(facts, fill, defined));
  }

 private:
  struct Rows : Block {
    [[nodiscard]] size_t size() const override { return rows.size(); }
    [[nodiscard]] Value value(size_t row, size_t column) const override {
      if (column > 0) return reads[column - 1](rows[row]);
      return process != nullptr ? Value(process->id) : Value();
    }

    [[nodiscard]] size_t identity(size_t row) const override {
      if constexpr (requires { rows[row].identity(); }) return absl::HashOf(process, rows[row].identity());
      return absl::HashOf(process, rows_before + row);
    }

    std::vector<Row> rows;
    size_t rows_before = 0;
    const Read* reads = nullptr;
    const ProcessReport* process = nullptr;
    std::shared_ptr<void> owner;
  };

  TableOf(const TableFacts& facts, Fill fill, std::initializer_list<Column> defined)
      : TableDefinition(facts), fill_(fill), reads_(defined.size()) {
    for (const Column& column : defined) {
      reads_[columns.size() - 1] = column.read;
      columns.push_back({column.name, column.type, column.description, column.role});
    }
  }

  std::unique_ptr<Block> block_at(Scan& scan) const override {
    auto block = std::make_unique<Rows>();
    scan.has_more = fill_(scan, block->rows);
    block->rows_before = std::exchange(scan.rows_before, scan.rows_before + block->rows.size());
    block->reads = reads_.data();
    block->process = scan.source().report;
    block->owner = std::move(scan.owner);
    return block;
  }

  Fill fill_;
  std::vector<Read> reads_;
};

void add_report_tables(Tables& tables);
void add_thread_tables(Tables& tables);
void add_memory_tables(Tables& tables);
void add_heap_tables(Tables& tables);
void add_event_tables(Tables& tables);

const Tables& all_tables();
// Throws UsageError, with the nearest names.
const TableDefinition& table_named(std::string_view name);

}  // namespace culprit
