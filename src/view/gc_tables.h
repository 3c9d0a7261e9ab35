#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/facts.h"
#include "view/table_choice.h"
#include "view/time_query.h"

namespace culprit {

struct GcQuery {
  TimeQuery period;
  TableChoice choice;
};

std::vector<std::string> gc_table_keys();

// None for a process without evidence about its memory.
std::vector<Table> gc_tables(const Facts& facts, const GcQuery& query);

}  // namespace culprit
