#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "view/table.h"

namespace culprit {

// Which tables of a view to make, and how long.
struct TableChoice {
  std::vector<std::string> keys;  // empty for all
  size_t most_rows = 10;          // 0 for no limit

  // Makes rows of the first items, and counts the rest.
  template <class Items, class MakeRow>
  void fill(Table& table, const Items& items, MakeRow make_row) const {
    for (const auto& item : items) {
      const bool has_room = most_rows == 0 || table.rows.size() < most_rows;
      has_room ? table.rows.push_back(make_row(item)) : void(++table.omitted_rows);
    }
  }
};

template <class Input>
struct TableKind {
  std::string_view key;
  std::string_view title;
  void (*fill)(Table&, const Input&);
};

template <class Kinds>
std::vector<std::string> keys_of(const Kinds& kinds) {
  std::vector<std::string> keys;
  keys.reserve(kinds.size());
  for (const auto& kind : kinds) keys.emplace_back(kind.key);
  return keys;
}

template <class Kinds, class Input>
std::vector<Table> make_tables(std::string_view section, const Kinds& kinds, const Input& input,
                               const TableChoice& choice) {
  std::vector<Table> tables;
  for (const auto& kind : kinds) {
    if (choice.keys.empty() || std::ranges::count(choice.keys, kind.key) > 0)
      kind.fill(tables.emplace_back(Table{section, kind.key, kind.title}), input);
  }
  return tables;
}

}  // namespace culprit
