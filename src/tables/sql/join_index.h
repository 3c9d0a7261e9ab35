#pragma once

#include "tables/definition.h"

namespace culprit {

// SQLite makes no indexes for virtual tables, so a join would read its inner table once for each outer row. This finds
// the rows by any columns instead. It may find a few too many.
class JoinIndex {
 public:
  struct Entry {
    size_t hash = 0;    // of the columns that must be equal
    double number = 0;  // in the column with a range
    uint32_t block = 0;
    uint32_t row = 0;
  };

  // Nothing at first, while scanning is still cheaper. All lookups must have the same columns, and the same values
  // where the table uses them itself.
  std::optional<std::span<const Entry>> find(const TableDefinition& table, const Scan& scan);
  [[nodiscard]] const Block& block_of(const Entry& entry) const { return *blocks_[entry.block]; }

 private:
  void build(const TableDefinition& table, const Scan& wanted);

  size_t uses_ = 0;
  std::vector<size_t> hashed_;  // places in the lookup
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Entry> entries_;
};

}  // namespace culprit
