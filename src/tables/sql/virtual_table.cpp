// Shows each table to SQLite. SQLite offers the comparisons in a query, and a plan picks those that can narrow a scan.
// It checks them again on every row, so a scan may give too many rows, but never too few.
#include <fmt/core.h>

#include "base/failure.h"
#include "tables/sql/session.h"

namespace culprit {
namespace {

struct VirtualTable : sqlite3_vtab {
  const TableDefinition* table;
  Session* session;
};

using Offer = sqlite3_index_info::sqlite3_index_constraint;

bool is_numeric(ColumnType type) {
  return type == ColumnType::integer || type == ColumnType::real || type == ColumnType::boolean;
}

// `=`, `>` for a lower bound, `<` for an upper one, or 0 for what is of no use.
char operator_of(const Offer& offer) {
  if (offer.iColumn < 0) return 0;
  if (offer.op == SQLITE_INDEX_CONSTRAINT_GT || offer.op == SQLITE_INDEX_CONSTRAINT_GE) return '>';
  if (offer.op == SQLITE_INDEX_CONSTRAINT_LT || offer.op == SQLITE_INDEX_CONSTRAINT_LE) return '<';
  return offer.op == SQLITE_INDEX_CONSTRAINT_EQ ? '=' : 0;
}

// A plan has two characters for each value that it is to be given: the operator, and a letter for the column.
class Planner {
 public:
  Planner(const VirtualTable& virtual_table, sqlite3_index_info& info)
      : table_(*virtual_table.table), heaps_(virtual_table.session->data.heaps.size()), info_(info) {}

  int plan() {
    // Only one range is used, and the tables can do more with one of times.
    for (const bool wants_times : {true, false}) {
      for (int index = 0; index < info_.nConstraint; ++index) consider(index, wants_times);
    }
    if (awaits_argument_ && !has_argument_) return SQLITE_CONSTRAINT;
    constexpr double rows_by_key = 10;
    const double rows = table_.needs_argument && !has_argument_ ? 1e30
                        : has_key_                              ? std::min(rows_, rows_by_key)
                                                                : rows_;
    info_.estimatedCost = rows + 1;
    info_.estimatedRows = static_cast<sqlite3_int64>(std::min(rows + 1, 1e18));
    info_.idxNum = has_key_ ? 0 : wanted_class_order();
    info_.orderByConsumed = info_.idxNum != 0 ? 1 : 0;
    info_.idxStr = sqlite3_mprintf("%s", steps_.c_str());
    info_.needToFreeIdxStr = 1;
    return info_.idxStr != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  }

 private:
  void consider(int index, bool wants_times) {
    const Offer& offer = info_.aConstraint[index];
    const char sign = operator_of(offer);
    if (sign == 0) return;
    const ColumnDefinition& column = table_.columns.at(static_cast<size_t>(offer.iColumn));
    const bool is_argument = column.role == Role::argument && sign == '=';
    awaits_argument_ |= is_argument;
    const std::string step{sign, static_cast<char>('A' + offer.iColumn)};
    const std::string_view collation = sqlite3_vtab_collation(&info_, index);
    if (offer.usable == 0 || steps_.find(step) != std::string::npos ||
        (collation != "BINARY" && (collation != address_collation || column.type != ColumnType::address)))
      return;
    if (table_.is_of_objects && (sign != '=' || column.role == Role::plain)) return;
    if (sign != '=' && !takes_range(column, wants_times)) return;
    steps_ += step;
    info_.aConstraintUsage[index] = {static_cast<int>(steps_.size() / 2), static_cast<unsigned char>(is_argument)};
    has_argument_ |= is_argument;
    has_key_ |= sign == '=' && column.role == Role::key;
    rows_ /= column.role == Role::scope ? 1.1 : sign != '=' ? 4 : column.role == Role::plain ? 10 : 100;
  }

  bool takes_range(const ColumnDefinition& column, bool wants_times) {
    const bool is_time = column.type == ColumnType::timestamp || column.name == "uptime_seconds";
    if (ranged_ == nullptr && (wants_times ? is_time : is_numeric(column.type))) ranged_ = &column;
    return ranged_ == &column;
  }

  // The objects of each heap dump can come in the order of their classes, which spares SQLite sorting them all.
  // `GROUP BY class ORDER BY count(*) DESC` asks for them in descending order.
  [[nodiscard]] int wanted_class_order() const {
    std::string order;
    for (const auto& term : std::span(info_.aOrderBy, static_cast<size_t>(info_.nOrderBy))) {
      if (term.iColumn < 0) return 0;
      const ColumnDefinition& column = table_.columns.at(static_cast<size_t>(term.iColumn));
      if (heaps_ > 1 || column.role != Role::scope) order.append(column.name) += term.desc != 0 ? '-' : '+';
    }
    const std::string start = heaps_ > 1 ? "heap+class" : "class";
    if (table_.name != "heap_objects") return 0;
    return order == start + '+' ? 1 : order == start + '-' ? -1 : 0;
  }

  const TableDefinition& table_;
  size_t heaps_;
  sqlite3_index_info& info_;
  std::string steps_;
  double rows_ = table_.usual_rows;
  const ColumnDefinition* ranged_ = nullptr;
  bool has_key_ = false;
  bool has_argument_ = false;
  bool awaits_argument_ = false;
};

// As the table would give it. Null where SQLite converts one side first, and only it can tell what is equal.
Value comparable(const ColumnDefinition& column, const Value& value) {
  const auto words = value.text();
  if (column.type == ColumnType::address) {
    const auto parsed = words ? parse_address(*words) : std::nullopt;
    if (value.whole() != nullptr || parsed) return address_value(parsed ? *parsed : *value.whole());
  }
  if (is_numeric(column.type)) return value.number();
  return words || column.role >= Role::key ? Value(std::string(words.value_or(""))) : Value();
}

class TableCursor : public sqlite3_vtab_cursor {
 public:
  explicit TableCursor(const VirtualTable& virtual_table)
      : sqlite3_vtab_cursor{}, session(*virtual_table.session), table_(*virtual_table.table) {}

  Session& session;

  void start(std::string_view plan, int class_order, sqlite3_value** values) {
    block_ = nullptr;
    index_ = nullptr;
    argument_.reset();
    Scan& scan = scan_.emplace(Scan{*session.errand, {.class_order = class_order}});
    index_name_.clear();
    has_own_index_ = table_.is_of_objects;
    for (; !plan.empty(); plan.remove_prefix(2)) {
      const Value value = value_from(*values++);
      if (value.is_null()) return;
      narrow(scan.lookup, plan.substr(0, 2), value);
    }
    if (table_.needs_argument && !argument_)
      throw UsageError(fmt::format("write `{}({})`", table_.name, table_.columns.back().name));
    if (!has_own_index_) {
      JoinIndex& index = session.indexes[{&table_, index_name_}];
      if (const auto found = index.find(table_, scan)) {
        index_ = &index;
        entries_ = *found;
      }
    }
    advance();
  }

  // Within a block, which is most of the time, this cannot fail.
  bool step_within_block() { return index_ == nullptr && ++row_ < rows_; }

  void advance() {
    if (index_ != nullptr) {
      block_ = entries_.empty() ? nullptr : &index_->block_of(entries_.front());
      if (block_ == nullptr) return;
      row_ = entries_.front().row;
      entries_ = entries_.subspan(1);
      return;
    }
    owned_.reset();
    owned_ = table_.next_block(scan_.value());
    block_ = owned_.get();
    row_ = 0;
    rows_ = block_ != nullptr ? block_->size() : 0;
  }

  [[nodiscard]] bool is_at_end() const { return block_ == nullptr; }
  [[nodiscard]] size_t identity() const { return block_->identity(row_); }

  [[nodiscard]] Value value(size_t column) const {
    if (table_.columns[column].role != Role::argument) return block_->value(row_, column);
    if (!argument_) throw UsageError(fmt::format("`{}` can only be given, with `=`", table_.columns[column].name));
    return *argument_;
  }

 private:
  void narrow(Lookup& lookup, std::string_view step, const Value& given) {
    const ColumnDefinition& column = table_.columns[static_cast<size_t>(step[1] - 'A')];
    Value value = comparable(column, given);
    if (value.is_null()) return;
    if (step[0] != '=') {
      const auto bound = value.text() ? parse_time_value(value.text().value_or("")) : value.number();
      if (!bound) return;
      lookup.range_column = column.name;
      (step[0] == '>' ? lookup.range.from : lookup.range.to) = *bound;
      index_name_ += step;
      return;
    }
    has_own_index_ |= column.role == Role::key;
    if (column.role == Role::argument) argument_ = value;
    if (!has_own_index_) index_name_ += step;
    if (!has_own_index_ && column.role != Role::plain) index_name_.append(value.text().value_or("")) += '\0';
    lookup.equal.emplace_back(column.name, std::move(value));
  }

  const TableDefinition& table_;
  std::optional<Scan> scan_;
  std::optional<Value> argument_;
  bool has_own_index_ = false;
  std::string index_name_;
  const JoinIndex* index_ = nullptr;
  std::span<const JoinIndex::Entry> entries_;
  std::unique_ptr<Block> owned_;
  const Block* block_ = nullptr;
  size_t row_ = 0;
  size_t rows_ = 0;
};

std::string declaration_of(const TableDefinition& table) {
  std::string sql;
  for (const ColumnDefinition& column : table.columns) {
    const std::string_view type = column.type == ColumnType::real ? "REAL"
                                  : is_numeric(column.type)       ? "INTEGER"
                                                                  : "TEXT";
    sql += fmt::format("{}\"{}\" {}{}", sql.empty() ? "CREATE TABLE x(" : ", ", column.name, type,
                       column.role == Role::argument ? " HIDDEN" : "");
    if (column.type == ColumnType::address) sql.append(" COLLATE ").append(address_collation);
  }
  return sql + ')';
}

TableCursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<TableCursor*>(cursor); }

// Without `xCreate`, a module is a table of its own name, and nothing needs to be written.
constexpr sqlite3_module table_module{
    .xConnect =
        [](sqlite3* connection, void* pattern, int, const char* const*, sqlite3_vtab** made, char**) {
          const auto& table = *static_cast<const VirtualTable*>(pattern);
          const int status = sqlite3_declare_vtab(connection, declaration_of(*table.table).c_str());
          if (status == SQLITE_OK) *made = new VirtualTable(table);
          return status;
        },
    .xBestIndex = [](sqlite3_vtab* table,
                     sqlite3_index_info* info) { return Planner(*static_cast<VirtualTable*>(table), *info).plan(); },
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<VirtualTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
          const auto& opened = *static_cast<VirtualTable*>(table);
          return opened.session->guarded([&] { *made = new TableCursor(opened); });
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &cursor_of(cursor);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int class_order, const char* plan, int, sqlite3_value** values) {
          return cursor_of(cursor).session.guarded([&] { cursor_of(cursor).start(plan, class_order, values); });
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          if (cursor_of(cursor).step_within_block()) return SQLITE_OK;
          return cursor_of(cursor).session.guarded([&] { cursor_of(cursor).advance(); });
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return cursor_of(cursor).is_at_end() ? 1 : 0; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          return cursor_of(cursor).session.guarded(
              [&] { set_result(context, cursor_of(cursor).value(static_cast<size_t>(column))); });
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          *id = static_cast<sqlite3_int64>(cursor_of(cursor).identity());
          return SQLITE_OK;
        }};

// By number, so that 0x7ff0, '0x7ff0' and '0x00007FF0' are equal. Other words come after all addresses.
int compare_addresses(void* /*unused*/, int left_size, const void* left, int right_size, const void* right) {
  const auto rank = [](const void* bytes, int size) {
    const std::string_view words(static_cast<const char*>(bytes), static_cast<size_t>(size));
    const auto parsed = parse_address(words);
    return std::tuple(!parsed, parsed.value_or(0), parsed ? std::string_view() : words);
  };
  const auto order = rank(left, left_size) <=> rank(right, right_size);
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0;
}

}  // namespace

void add_virtual_tables(sqlite3* connection, Session& session) {
  sqlite3_create_collation(connection, address_collation, SQLITE_UTF8, nullptr, compare_addresses);
  for (const auto& table : all_tables()) {
    sqlite3_create_module_v2(connection, std::string(table->name).c_str(), &table_module,
                             new VirtualTable{{}, table.get(), &session},
                             [](void* pattern) { delete static_cast<VirtualTable*>(pattern); });
  }
}

}  // namespace culprit
