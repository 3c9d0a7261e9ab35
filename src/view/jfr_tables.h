#pragma once

#include <string>
#include <vector>

#include "analysis/facts.h"
#include "analysis/jfr/recording_facts.h"
#include "view/table_choice.h"
#include "view/time_query.h"

namespace culprit {

struct JfrQuery {
  TimeQuery period;
  std::string thread_pattern;
  std::string event_pattern;  // lists the events of these types instead of the tables
  bool has_stacks = false;
  bool shows_secrets = false;
  bool has_tallies = true;  // else only the tables that need no second reading of the files
  TableChoice choice;
  bool accepts_estimates = false;
};

// Events of one type. A flame graph of this many shows a box of 1% to within a tenth.
inline constexpr size_t most_tallied_for_page = 10'000;

std::vector<std::string> jfr_table_keys();

// Throws UsageError for a time or pattern that makes no sense.
void check_query(const JfrQuery& query);

// None for a process without a recording. `visit` is shown the events that the query selects, while they are at hand.
std::vector<Table> jfr_tables(const Facts& facts, const JfrQuery& query,
                              const std::function<void(const RecordingFacts&)>& visit = {});

}  // namespace culprit
