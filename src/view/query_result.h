#pragma once

#include "view/table.h"

namespace culprit {

// Some rows of the answer to an SQL query.
struct QueryResult {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  bool has_more = false;
};

}  // namespace culprit
