#pragma once

#include "capture/runtime.h"
#include "capture/watch/jvm_gauges.h"
#include "capture/watch/ration.h"
#include "capture/watch/thread_census.h"

namespace culprit {

// Looks at a process again and again. It only reads files, and the process takes no part in it.
class Sampler {
 public:
  // Throws CaptureError for a process that may not be looked at, or is neither a JVM nor Go.
  Sampler(const Target& target, FamilyNamer namer, SymbolTable& symbols);

  // Without a number or samples.
  [[nodiscard]] const WatchedRun& run() const { return run_; }
  // Nothing if this one could not be taken, as of a process that is ending.
  std::optional<WatchSample> take();
  [[nodiscard]] bool has_ended() const;

 private:
  [[nodiscard]] double age_seconds() const;
  std::optional<std::string> read_counters();

  const Target& target_;
  SymbolTable& symbols_;
  RuntimeKind kind_;
  WatchedRun run_;
  Descriptor perf_file_;
  JvmGauges jvm_;
  ThreadCensus census_;
  // 15 ms in 10 s. Between two counts, the earlier one stands.
  Ration counting_{0.015};
  std::vector<FamilyCount> families_;
  std::optional<double> open_files_;
};

}  // namespace culprit
