#pragma once

#include <optional>
#include <vector>

#include "diagnosis/diagnose.h"
#include "view/gc_tables.h"
#include "view/heap_tables.h"
#include "view/jfr_tables.h"
#include "view/report.h"
#include "view/thread_tables.h"

namespace culprit {

// What the report keeps of one process, so that its facts can be let go.
struct ProcessOutcome {
  ProcessReport report;
  Diagnosis diagnosis;
  Origin origin;
  std::vector<std::pair<const ThreadDump*, size_t>> deadlocked;
};

// The detail tables to add to a report.
struct Details {
  std::optional<ThreadQuery> threads;
  std::optional<GcQuery> gc;
  std::optional<HeapQuery> heap;
  std::optional<JfrQuery> jfr;
  bool has_page = false;
};

ProcessOutcome summarise_process(const Facts& facts, Diagnosis diagnosis, const Details& details);

Report build_report(const Incident& incident, std::vector<ProcessOutcome> outcomes);

}  // namespace culprit
