#pragma once

#include <optional>
#include <vector>

#include "model/incident.h"

namespace culprit {

// The GC and safepoint logs of one run of one JVM, in time order: a rotated set, or the same log saved twice.
struct GcRun {
  std::vector<const GcLog*> logs;

  [[nodiscard]] const Origin& origin() const { return logs.front()->origin; }
  [[nodiscard]] std::optional<Timestamp> start_time() const;
};

// Earlier runs first. The collections of a recording are not among them, but go wherever it does.
std::vector<GcRun> gc_runs_of(const Incident& incident);

}  // namespace culprit
