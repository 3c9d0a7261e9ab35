#pragma once

#include <deque>

#include "analysis/facts.h"
#include "model/recording.h"
#include "tables/heap_source.h"
#include "view/report.h"

namespace culprit {

// One part of a recording, and how to get at its events.
struct PartSource {
  const Recording* recording = nullptr;
  const RecordingPart* part = nullptr;
  std::optional<TimeRange> span;  // of its events' starts, once a lookup has seen them

  [[nodiscard]] std::unique_ptr<PartEvents> open(bool shows_secrets) const {
    return recording->open_part(static_cast<size_t>(part - recording->parts.data()), shows_secrets);
  }
};

// What the rows of one process are read from.
struct ProcessSource {
  const ProcessReport* report = nullptr;  // these two are null for the files of no one process
  const Facts* facts = nullptr;
  std::vector<const ReportedFinding*> findings;
  std::vector<const Gap*> gaps;
  std::vector<const EvidenceEntry*> evidence;
  std::vector<const Snapshot*> dumps;  // in time order
  std::vector<HeapSource*> heaps;
  std::vector<PartSource> parts;
  std::optional<double> recording_origin;  // the time at which a recording's uptime is 0
  bool is_log_in_order = false;
  std::optional<Groups<int64_t, const Stack*>> stacks;
};

// The evidence behind the tables, with the indexes that lookups have built. For one thread at a time.
class Dataset {
 public:
  Dataset() = default;
  // The facts are those of the report's processes. Both must outlive it.
  Dataset(const Report& report, const std::vector<const Facts*>& facts);

  std::vector<ProcessSource> sources;
  std::deque<HeapSource> heaps;

  // The same for equal stacks in any process and any run. An empty stack has none.
  std::optional<int64_t> id_of(const Stack& stack);
  // All that the rows of a process refer to.
  const Groups<int64_t, const Stack*>& stacks_of(ProcessSource& source);
  const Stack* find_stack(int64_t id);

 private:
  void add_process(const ProcessReport& report, const Facts& facts);
  void assign_files(const Report& report);

  HashMap<const Stack*, int64_t> stack_ids_;
  HashMap<int64_t, const Stack*> stacks_;
};

}  // namespace culprit
