#pragma once

#include <optional>

#include "analysis/facts.h"

namespace culprit {

// The goroutines of one dump that each take an OS thread.
struct ThreadTakers {
  const Snapshot* snapshot = nullptr;
  Sightings in_calls;  // system calls and C calls
  Sightings locked;    // to their threads, and in no such call

  [[nodiscard]] size_t size() const { return in_calls.size() + locked.size(); }
  // Only a traceback says which goroutines are locked.
  [[nodiscard]] bool shows_locked() const {
    return snapshot != nullptr && snapshot->dump->go_form == GoForm::traceback;
  }
};

ThreadTakers thread_takers_in(const Snapshot& snapshot);

// How many OS threads a Go process has, and what for.
struct OsThreads {
  explicit OsThreads(const Facts& facts);

  std::optional<Gauge> count;  // the latest; of kind `thread_count` if it also has the threads that C code started
  std::optional<Gauge> peak;
  std::optional<double> max_procs;
  double limit = 0;
  std::optional<Quote> limit_quote;  // none for the runtime's default
  bool has_run_out = false;
  ThreadTakers takers;  // in the dump that goes with the count
  std::optional<double> in_calls;
  std::optional<double> idle;  // at least; those that run Go code or serve the runtime are left out

  // As many as a process can come to have without any fault.
  [[nodiscard]] double ordinary_count() const;
};

}  // namespace culprit
