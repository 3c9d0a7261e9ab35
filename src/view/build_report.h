#pragma once

#include <optional>
#include <vector>

#include "diagnosis/diagnose.h"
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

// Without a query there are no detail tables.
ProcessOutcome summarise_process(const Facts& facts, Diagnosis diagnosis, const std::optional<ThreadQuery>& query);

Report build_report(const Incident& incident, std::vector<ProcessOutcome> outcomes);

}  // namespace culprit
