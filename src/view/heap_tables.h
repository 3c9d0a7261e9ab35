#pragma once

#include <string>
#include <vector>

#include "analysis/facts.h"
#include "heap/referrers.h"
#include "view/table_choice.h"

namespace culprit {

struct HeapQuery {
  std::string object;         // an address or a static field: the tables are then about that object
  std::string class_pattern;  // for the histogram
  bool follows_weak = false;
  bool has_exact_waste = false;
  bool has_class_totals = true;  // what each class and loader retains, which takes a walk over the whole heap
  TableChoice choice;
  // Indexes that spare a question about one object its walk over the whole heap.
  const Referrers* referrers = nullptr;
  RootPaths* paths = nullptr;
};

std::vector<std::string> heap_table_keys();

// Throws UsageError for a pattern that makes no sense.
void check_query(const HeapQuery& query);

// About the latest heap dump of the process, if it has one. Throws UsageError for an object that is not in it.
std::vector<Table> heap_tables(const Facts& facts, const HeapQuery& query);

// The lists in the summary of a heap dump.
std::vector<Table> heap_summary_lists(const HeapDump& dump);

}  // namespace culprit
