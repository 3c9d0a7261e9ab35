#include "tables/sql/join_index.h"

namespace culprit {
namespace {

// As SQL has it, 1 equals 1.0.
size_t hash_with(size_t hash, const Value& value) {
  const auto words = value.text();
  return words ? absl::HashOf(hash, TextHash()(*words)) : absl::HashOf(hash, value.number().value_or(0));
}

size_t column_named(const TableDefinition& table, std::string_view name) {
  return static_cast<size_t>(std::ranges::find(table.columns, name, &ColumnDefinition::name) - table.columns.begin());
}

bool comes_before(const JoinIndex::Entry& left, const JoinIndex::Entry& right) {
  return left.hash != right.hash ? left.hash < right.hash : left.number < right.number;
}

}  // namespace

std::optional<std::span<const JoinIndex::Entry>> JoinIndex::find(const TableDefinition& table, const Scan& scan) {
  constexpr size_t scans_first = 3;
  if (++uses_ <= scans_first) return std::nullopt;
  if (uses_ == scans_first + 1) build(table, scan);
  size_t hash = 0;
  for (const size_t place : hashed_) hash = hash_with(hash, scan.lookup.equal[place].second);
  const auto first =
      std::lower_bound(entries_.begin(), entries_.end(), Entry{hash, scan.lookup.range.from}, comes_before);
  return std::span<const Entry>(
      first, std::upper_bound(first, entries_.end(), Entry{hash, scan.lookup.range.to}, comes_before));
}

void JoinIndex::build(const TableDefinition& table, const Scan& wanted) {
  Scan scan{wanted.errand};
  std::vector<size_t> columns;
  for (size_t place = 0; place < wanted.lookup.equal.size(); ++place) {
    const size_t column = column_named(table, wanted.lookup.equal[place].first);
    if (table.columns[column].role == Role::plain) {
      hashed_.push_back(place);
      columns.push_back(column);
    } else {
      scan.lookup.equal.push_back(wanted.lookup.equal[place]);
    }
  }
  const size_t ranged = column_named(table, wanted.lookup.range_column);
  while (std::unique_ptr<Block> block = table.next_block(scan)) {
    for (uint32_t row = 0; row < block->size(); ++row) {
      Entry entry{0, 0, static_cast<uint32_t>(blocks_.size()), row};
      for (const size_t column : columns) entry.hash = hash_with(entry.hash, block->value(row, column));
      if (ranged < table.columns.size()) {
        const Value value = block->value(row, ranged);
        const auto number = value.text() ? parse_time_value(value.text().value_or("")) : value.number();
        if (!number || std::isnan(*number)) continue;
        entry.number = *number;
      }
      entries_.push_back(entry);
    }
    blocks_.push_back(std::move(block));
  }
  std::stable_sort(entries_.begin(), entries_.end(), comes_before);
}

}  // namespace culprit
