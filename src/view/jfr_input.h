#pragma once

#include "analysis/jfr/recording_facts.h"
#include "view/jfr_tables.h"

namespace culprit {

// What the tables of a recording are made from.
struct JfrInput {
  const Facts& facts;
  const RecordingFacts& recording;  // as far as the query selects it
  const JfrQuery& query;
  TimeRange range;  // of the selection, within the recording

  // The stack as the lines below a row, with the JDK's and libraries' frames folded. Nothing unless the query asks.
  [[nodiscard]] Cell stack_cell(const Stack* stack) const;
};

void fill_jfr_summary(Table& table, const JfrInput& input);
void fill_event_types(Table& table, const JfrInput& input);
void fill_recorded_threads(Table& table, const JfrInput& input);

void fill_hot_methods(Table& table, const JfrInput& input);
void fill_sampled_sites(Table& table, const JfrInput& input, EventKind kind);
void fill_allocation_sites(Table& table, const JfrInput& input);
void fill_contention_sites(Table& table, const JfrInput& input);
void fill_io_sites(Table& table, const JfrInput& input);
void fill_exception_sites(Table& table, const JfrInput& input);
void fill_pinning_sites(Table& table, const JfrInput& input);
void fill_start_sites(Table& table, const JfrInput& input);
void fill_survivor_sites(Table& table, const JfrInput& input);

// One table for each type of the listed events.
std::vector<Table> listed_event_tables(const JfrInput& input);

}  // namespace culprit
