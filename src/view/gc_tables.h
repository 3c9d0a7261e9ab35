#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/facts.h"
#include "view/table_choice.h"

namespace culprit {

// The part of the log that the tables cover. A time is an uptime such as `90s`, `10m` or `2h`, or a date and time.
struct GcQuery {
  std::string from;
  std::string to;
  std::string last;  // a span before the end of the log
  TableChoice choice;
};

std::vector<std::string> gc_table_keys();

// Throws UsageError for a time that makes no sense.
void check_query(const GcQuery& query);

// None for a process without evidence about its memory.
std::vector<Table> gc_tables(const Facts& facts, const GcQuery& query);

}  // namespace culprit
