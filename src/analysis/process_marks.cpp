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

}  // namespace culprit
