#include "analysis/process_marks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/recording.h"

namespace culprit {
namespace {

// Go's dumps name no process, so only what lies beside them can tell.
std::vector<ProcessMark> go_marks_of(const Process& process) {
  const std::string pid = process.pid ? std::to_string(*process.pid) : "";
  std::vector<ProcessMark> marks;
  if (process.start_time) {
    // Two readings of one start can be a second apart.
    for (const double start : {std::floor(process.start_time->seconds), std::floor(process.start_time->seconds) + 1})
      marks.emplace_back(MarkKind::go_start, fmt::format("{} {}", pid, start));
  }
  for (const OsSample* sample : process.os_samples) {
    const auto first = std::ranges::min_element(sample->tasks, {}, &Task::start_seconds);
    if (sample->starts_count_from_boot && first != sample->tasks.end() && first->start_seconds)
      marks.emplace_back(MarkKind::go_first_task, fmt::format("{} {}", pid, first->start_seconds.value_or(0)));
  }
  if (marks.empty()) marks.emplace_back(process.pid ? MarkKind::go_pid : MarkKind::go_unnamed, pid);
  return marks;
}

bool can_follow(const GoStretch& later, const GoStretch& former) {
  // Each core takes sixteen ids at a time.
  constexpr uint64_t ids_put_by = 1024;
  return later.first_id + ids_put_by >= former.last_id && (!later.from || !former.to || *later.from >= *former.to);
}

}  // namespace

std::vector<ProcessMark> marks_of(const Process& process) {
  if (process.watched != nullptr) return {{MarkKind::history, process.origin.path.str()}};
  if (process.runtime.is_go) return go_marks_of(process);
  std::vector<ProcessMark> marks;
  for (const ThreadDump* dump : process.dumps)
    marks.emplace_back(MarkKind::jvm_threads,
                       dump->run_fingerprint ? std::to_string(*dump->run_fingerprint) : dump->origin.path.str());
  for (const GcLog* log : process.gc_logs) {
    if (!log->is_recorded) marks.emplace_back(MarkKind::gc_log, log->origin.path.str());
  }
  for (const VmReport* report : process.vm_reports) {
    if (report->run_fingerprint) marks.emplace_back(MarkKind::heap_dump, std::to_string(*report->run_fingerprint));
    if (report->recording != nullptr && report->recording->stated_start)
      marks.emplace_back(MarkKind::recording, fmt::format("{}", *report->recording->stated_start));
  }
  return marks;
}

std::optional<GoStretch> go_stretch_of(const Process& process) {
  std::optional<GoStretch> stretch;
  for (const ThreadDump* dump : process.dumps) {
    if (dump->traits != goroutine_traits) continue;
    uint64_t highest = 0;
    for (const Thread& goroutine : dump->threads) highest = std::max(highest, goroutine.id.value_or(0));
    if (highest == 0) continue;
    if (!stretch) stretch = GoStretch{.first_id = highest};
    stretch->last_id = highest;
    if (const auto time = process.time_of(*dump)) {
      stretch->from = stretch->from.value_or(time->seconds);
      stretch->to = time->seconds;
    }
  }
  return stretch;
}

bool are_of_many_runs(std::vector<GoStretch> stretches, size_t many) {
  std::ranges::sort(stretches, {}, [](const GoStretch& stretch) { return std::pair(stretch.from, stretch.first_id); });
  std::vector<GoStretch> ends;
  for (const GoStretch& stretch : stretches) {
    const auto run = std::ranges::find_if(ends, [&](const GoStretch& end) { return can_follow(stretch, end); });
    (run != ends.end() ? *run : ends.emplace_back()) = stretch;
    if (ends.size() >= many) return true;
  }
  return false;
}

}  // namespace culprit
