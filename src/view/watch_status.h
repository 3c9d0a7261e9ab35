// What the live view, the metrics and the tables show of a watched process.
#pragma once

#include "diagnosis/finding.h"
#include "model/history.h"
#include "view/table.h"

namespace culprit {

struct WatchEvent {
  Timestamp time;
  std::string text;
  bool is_alarm = false;
};

struct CaptureTally {
  size_t saved = 0;
  size_t failed = 0;
};

struct WatchStatus {
  const WatchedRun& run;  // with a sample
  const Findings& findings;
  CaptureTally captures;
  bool is_history_written = true;
};

// One figure over the whole run.
struct WatchRow {
  std::string_view key;  // empty for a family of threads
  std::string_view title;
  Unit unit = Unit::count;
  std::optional<double> now;
  Extent extent;
  std::optional<Limit> limit;
  std::vector<std::pair<Extent, Extent>> course;  // times, and values

  [[nodiscard]] Cell cell(std::optional<double> value) const;
  // The peak in each of so many equal parts of the run.
  [[nodiscard]] std::vector<std::optional<double>> peaks(const WatchedRun& run, size_t parts) const;
};

// Those that the run has any value of.
std::vector<WatchRow> figure_rows(const WatchedRun& run);
// Of the families at the end, those that have grown most, and of equals the largest.
std::vector<WatchRow> family_rows(const WatchedRun& run, size_t most);

// `JDK 17, 12 days of history, 412 threads`
std::string history_synopsis(const WatchedRun& run);
std::vector<Table> history_tables(const WatchedRun& run);

}  // namespace culprit
