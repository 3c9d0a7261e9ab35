#include "analysis/processes.h"

#include <algorithm>

#include "analysis/dump_order.h"
#include "analysis/gc_runs.h"
#include "analysis/go/go_processes.h"
#include "analysis/same_process.h"
#include "base/scan.h"
#include "model/history.h"
#include "model/recording.h"

namespace culprit {
namespace {

// A log and the file that was cut from it hold the same dump. Kept twice, it would show a process standing still.
bool is_copy(const ThreadDump* one, const ThreadDump* other) {
  const auto same_thread = [](const Thread& left, const Thread& right) {
    return left.name == right.name && &left.stack() == &right.stack() && left.cpu_seconds == right.cpu_seconds;
  };
  const bool same_time =
      one->time && other->time ? one->time->seconds == other->time->seconds : one->uptime_seconds.has_value();
  return same_time && one->uptime_seconds == other->uptime_seconds && one->traits == other->traits &&
         std::ranges::equal(one->threads, other->threads, same_thread);
}

void set_copies_aside(Process& process) {
  std::vector<const ThreadDump*> originals;
  const ThreadDump* last_recorded = nullptr;
  for (const ThreadDump* dump : process.dumps) {
    const ThreadDump* original = !originals.empty() && is_copy(originals.back(), dump) ? originals.back() : nullptr;
    if (dump->traits.tool == recorded_dump_tool) {
      // Each file of a repository begins with a dump of the moment with which the one before ends.
      const auto seconds_of = [](const ThreadDump* one) { return one->time.value_or(Timestamp{}).seconds; };
      const bool is_close = last_recorded != nullptr &&
                            std::abs(seconds_of(dump) - seconds_of(last_recorded)) < least_seconds_between_dumps;
      if (is_close) original = last_recorded;
      if (original == nullptr) last_recorded = dump;
    }
    original != nullptr ? void(process.copies.emplace_back(dump, original)) : originals.push_back(dump);
  }
  process.dumps = std::move(originals);
}

void mark_captured(const Incident& incident, std::vector<Process>& processes) {
  TextMap<uint32_t> by_folder;
  for (const FileEvidence& file : incident.files) {
    if (file.captured_pid) by_folder[file.folder.view()] = *file.captured_pid;
  }
  for (Process& process : processes) {
    for (const std::string_view folder :
         {process.origin.folder.view(), before_last(process.origin.folder.view(), '/')}) {
      if (const uint32_t* pid = find_in(by_folder, folder)) process.captured_pid = *pid;
    }
  }
}

class ProcessSorter {
 public:
  explicit ProcessSorter(bool has_os_samples) : has_os_samples_(has_os_samples) {}

  void add_fingerprinted(const ThreadDump& dump, uint64_t fingerprint) {
    const auto [entry, is_new] = by_fingerprint_.emplace(fingerprint, processes_.size());
    add_dump(dump, is_new ? open_process(dump.origin) : entry->second);
  }

  void add_unmarked(const ThreadDump& dump) {
    std::optional<std::pair<double, size_t>> best;
    std::vector<size_t> candidates = by_folder_[dump.origin.folder];
    // A crash log lies beside the core file, and not in it.
    for (size_t index = 0; dump.pid && index < processes_.size(); ++index) {
      const std::string_view folder = processes_[index].origin.folder.view();
      if (processes_[index].pid == dump.pid && folder.ends_with('!') &&
          (contains(folder, "/") ? before_last(folder, '/') : "") == dump.origin.folder.view())
        candidates.push_back(index);
    }
    for (const size_t index : candidates) {
      if (const auto fit = fit_of(dump, processes_[index]))
        best = std::max(best, std::optional(std::pair(*fit, index)));
    }
    add_dump(dump, best ? best->second : open_process(dump.origin));
  }

  void add(const PinTrace& trace) {
    std::vector<size_t> candidates = neighbours_of(trace.origin);
    std::erase_if(candidates, [&](size_t index) {
      const Process& process = processes_[index];
      const bool other_writer = !trace.origin.writer.empty() && !process.origin.writer.empty() &&
                                process.origin.writer != trace.origin.writer;
      constexpr int first_tracing_release = 19;
      return other_writer || process.runtime.java_release.value_or(first_tracing_release) < first_tracing_release;
    });
    const auto in_same_file = std::ranges::find_if(
        candidates, [&](size_t index) { return processes_[index].origin.path == trace.origin.path; });
    const size_t index = in_same_file != candidates.end() ? *in_same_file
                         : candidates.size() == 1         ? candidates.front()
                                                          : open_process(trace.origin);
    processes_[index].pin_traces.push_back(&trace);
  }

  void add_tasks(const OsSample& sample) {
    std::vector<size_t> owners = owners_of_tasks(sample);
    const bool is_of_whole_host = sample.kind == EvidenceKind::ps;
    if (owners.empty() && !is_of_whole_host) owners = sole_neighbour(sample);
    const auto is_java = [](const Task& task) { return is_one_of(task.name.view(), {"java", "VM Thread"}); };
    const bool may_stand_alone = !has_dumps_ && (!is_of_whole_host || std::ranges::any_of(sample.tasks, is_java));
    if (owners.empty() && may_stand_alone) owners = {open_process(sample.origin)};
    for (const size_t index : owners) {
      processes_[index].os_samples.push_back(&sample);
      if (has_dumps_) continue;
      for (const Task& task : sample.tasks) note_native_id(task.id, index);
    }
  }

  // Called for the latest run first, which is the one that undated evidence most likely belongs to.
  void add(const GcRun& run) {
    std::vector<size_t> candidates = neighbours_of(run.origin());
    std::erase_if(candidates, [&](size_t index) {
      const Process& process = processes_[index];
      return !process.gc_logs.empty() || (!run.origin().writer.empty() && process.origin.writer != run.origin().writer);
    });
    const std::optional<size_t> owner = choose_by_start(candidates, run.start_time());
    Process& process = processes_[owner ? *owner : open_process(run.origin())];
    process.gc_logs = run.logs;
    process.start_time = run.start_time();
    for (const GcLog* log : run.logs) process.runtime = process.runtime.java_release ? process.runtime : log->runtime;
  }

  void add(const VmReport& report) {
    std::vector<size_t> candidates = neighbours_of(report.origin);
    std::erase_if(candidates, [&](size_t index) {
      const auto is_of_other_run = [&](const VmReport* other) {
        return report.run_fingerprint && other->run_fingerprint && other->run_fingerprint != report.run_fingerprint;
      };
      return (report.pid && processes_[index].pid && processes_[index].pid != report.pid) ||
             std::ranges::any_of(processes_[index].vm_reports, is_of_other_run);
    });
    const auto same_pid = std::ranges::find_if(
        candidates, [&](size_t index) { return report.pid && processes_[index].pid == report.pid; });
    std::optional<size_t> owner =
        same_pid != candidates.end() ? *same_pid : choose_by_start(candidates, report.start_time);
    // Of several runs that a log shows, the latest was opened first.
    const auto has_dumps = [&](size_t index) { return !processes_[index].dumps.empty(); };
    if (!owner && !report.start_time && !candidates.empty() && std::ranges::count_if(candidates, has_dumps) <= 1)
      owner = candidates.front();
    attach(report, owner);
  }

  // Every container gives its JVM the same pid, so a recording goes by its start.
  void add_recording(const VmReport& report, const FileEvidence& file) {
    const std::optional<double>& start = report.recording->stated_start;
    const size_t* known = start ? find_in(by_recorded_start_, *start) : nullptr;
    std::optional<size_t> owner = known != nullptr ? *known : holder_of_recorded_dumps(report, file);
    if (!owner) {
      std::vector<size_t> candidates = neighbours_of(report.origin);
      std::erase_if(candidates, [&](size_t index) { return is_other_than_recorded(processes_[index], report); });
      owner = choose_by_start(candidates, report.start_time);
    }
    const size_t index = attach(report, owner);
    if (start) by_recorded_start_.emplace(*start, index);
    if (std::ranges::count(by_folder_[report.origin.folder], index) == 0)
      by_folder_[report.origin.folder].push_back(index);
    if (!report.recording->gc_log) return;
    const GcLog& log = file.gc_logs.at(*report.recording->gc_log);
    const auto is_later = [&](const GcLog* other) {
      return other->is_recorded && other->first_seconds > log.first_seconds;
    };
    std::vector<const GcLog*>& logs = processes_[index].gc_logs;
    logs.insert(std::ranges::find_if(logs, is_later), &log);
  }

  void add_gauges(const OsSample& sample) {
    std::vector<size_t> owners = sole_neighbour(sample);
    if (owners.empty() && sample.pid) {
      owners = neighbours_of(sample.origin);
      std::erase_if(owners, [&](size_t index) { return processes_[index].pid != sample.pid; });
    }
    if (processes_.empty()) owners = {open_process(sample.origin)};
    for (const size_t index : owners) processes_[index].os_samples.push_back(&sample);
  }

  std::vector<Process> finish(std::vector<Process> others) && {
    for (Process& process : processes_) {
      order_in_time(process.dumps);
      set_copies_aside(process);
      for (const OsSample* sample : process.os_samples) process.pid = process.pid ? process.pid : sample->pid;
    }
    std::ranges::move(others, std::back_inserter(processes_));
    const auto first_line = [](const Process& process) {
      return process.dumps.empty() ? (process.gc_logs.empty() ? 0 : process.gc_logs.front()->line)
                                   : process.dumps.front()->line;
    };
    std::ranges::stable_sort(processes_, {}, first_line);
    std::ranges::stable_sort(processes_, naturally_less,
                             [](const Process& process) { return process.origin.path.view(); });
    return std::move(processes_);
  }

 private:
  size_t attach(const VmReport& report, std::optional<size_t> owner) {
    const size_t index = owner ? *owner : open_process(report.origin);
    Process& process = processes_[index];
    process.vm_reports.push_back(&report);
    if (!process.pid) process.pid = report.pid;
    if (!process.start_time) process.start_time = report.start_time;
    if (!process.runtime.java_release) process.runtime = report.runtime;
    return index;
  }

  // The process to which the recording's own thread dumps have gone.
  [[nodiscard]] std::optional<size_t> holder_of_recorded_dumps(const VmReport& report, const FileEvidence& file) const {
    for (const ThreadDump& dump : file.dumps) {
      const double time = dump.time.value_or(Timestamp{}).seconds;
      const bool is_within =
          time >= report.recording->parts.front().from - 1 && time <= report.recording->parts.back().to + 1;
      const size_t* index = dump.run_fingerprint ? find_in(by_fingerprint_, *dump.run_fingerprint) : nullptr;
      if (is_within && dump.pid == report.pid && index != nullptr) return *index;
    }
    return std::nullopt;
  }

  size_t open_process(const Origin& origin) {
    processes_.push_back({.origin = origin});
    by_folder_[origin.folder].push_back(processes_.size() - 1);
    return processes_.size() - 1;
  }

  void add_dump(const ThreadDump& dump, size_t index) {
    Process& process = processes_[index];
    process.dumps.push_back(&dump);
    has_dumps_ = true;
    if (dump.pid) process.pid = dump.pid;
    if (dump.runtime.version.view().size() > process.runtime.version.view().size()) process.runtime = dump.runtime;
    auto& in_folder = by_folder_[dump.origin.folder];
    if (std::ranges::find(in_folder, index) == in_folder.end()) in_folder.push_back(index);
    if (!has_os_samples_) return;
    for (const Thread& thread : dump.threads) {
      if (thread.native_id) note_native_id(*thread.native_id, index);
    }
  }

  void note_native_id(uint32_t id, size_t index) {
    std::vector<size_t>& owners = by_native_id_[id];
    if (std::ranges::find(owners, index) == owners.end()) owners.push_back(index);
  }

  // The candidate that started at this time or, where times are missing, the only one.
  [[nodiscard]] std::optional<size_t> choose_by_start(const std::vector<size_t>& candidates,
                                                      std::optional<Timestamp> start) const {
    // A dump's time is taken before it waits for its safepoint, and its ages after.
    constexpr double tolerance_seconds = 15;
    std::optional<std::pair<double, size_t>> best;
    for (const size_t index : candidates) {
      const auto mismatch = start ? start_mismatch(*start, processes_[index]) : std::nullopt;
      if (!mismatch && candidates.size() == 1) return index;
      if (mismatch && *mismatch <= tolerance_seconds && (!best || *mismatch < best->first)) best = {*mismatch, index};
    }
    return best ? std::optional(best->second) : std::nullopt;
  }

  // The processes seen in the same folder, or else the only one there is.
  std::vector<size_t> neighbours_of(const Origin& origin) {
    const std::vector<size_t>& in_folder = by_folder_[origin.folder];
    return in_folder.empty() && processes_.size() == 1 ? std::vector<size_t>{0} : in_folder;
  }

  std::vector<size_t> sole_neighbour(const OsSample& sample) {
    const std::vector<size_t> neighbours = neighbours_of(sample.origin);
    if (neighbours.size() != 1) return {};
    const std::optional<uint32_t> pid = processes_[neighbours.front()].pid;
    return pid && sample.pid && pid != sample.pid ? std::vector<size_t>() : neighbours;
  }

  // Containers number their threads alike, so an id counts only where it has one owner, and near evidence wins.
  std::vector<size_t> owners_of_tasks(const OsSample& sample) {
    const std::vector<size_t>& in_folder = by_folder_[sample.origin.folder];
    Groups<size_t, size_t> matches;
    for (const Task& task : sample.tasks) {
      const auto* known = find_in(by_native_id_, task.id);
      if (known == nullptr) continue;
      std::vector<size_t> owners = *known;
      if (!in_folder.empty())
        std::erase_if(owners, [&](size_t index) { return std::ranges::count(in_folder, index) == 0; });
      if (owners.size() == 1) ++matches[owners.front()];
    }
    constexpr size_t enough_matches = 3;
    std::vector<size_t> owners;
    for (const auto& [index, count] : matches) {
      if (count >= std::min(enough_matches, sample.tasks.size())) owners.push_back(index);
    }
    return owners;
  }

  bool has_os_samples_;
  std::vector<Process> processes_;
  HashMap<uint64_t, size_t> by_fingerprint_;
  HashMap<double, size_t> by_recorded_start_;
  HashMap<Symbol, std::vector<size_t>> by_folder_;
  HashMap<uint32_t, std::vector<size_t>> by_native_id_;
  bool has_dumps_ = false;
};

}  // namespace

Process process_of(const WatchedRun& run) {
  return {.watched = &run,
          .origin = run.origin,
          .runtime = run.runtime,
          .pid = run.identity.pid,
          .start_time = run.start_time};
}

std::vector<Process> separate_processes(const Incident& incident) {
  std::vector<GcRun> runs = gc_runs_of(incident);
  GoProcesses go = separate_go_processes(incident, runs);
  std::erase_if(runs, [&](const GcRun& run) { return go.evidence.contains(run.logs.front()); });
  const auto for_each = [&](auto member, auto visit) {
    for (const FileEvidence& file : incident.files) {
      for (const auto& piece : file.*member) {
        if (!go.evidence.contains(&piece)) visit(piece);
      }
    }
  };
  const auto has_os_samples = [](const FileEvidence& file) { return !file.os_samples.empty(); };
  ProcessSorter sorter(std::ranges::any_of(incident.files, has_os_samples));
  // The surest evidence goes first, so that the rest has something to join.
  for_each(&FileEvidence::dumps, [&](const ThreadDump& dump) {
    if (dump.run_fingerprint) sorter.add_fingerprinted(dump, *dump.run_fingerprint);
  });
  for_each(&FileEvidence::dumps, [&](const ThreadDump& dump) {
    if (!dump.run_fingerprint) sorter.add_unmarked(dump);
  });
  for_each(&FileEvidence::os_samples, [&](const OsSample& sample) {
    if (!sample.tasks.empty()) sorter.add_tasks(sample);
  });
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) sorter.add(*run);
  for (const FileEvidence& file : incident.files) {
    for (const VmReport& report : file.vm_reports) {
      if (report.recording != nullptr) sorter.add_recording(report, file);
    }
  }
  for_each(&FileEvidence::vm_reports, [&](const VmReport& report) {
    if (report.recording == nullptr) sorter.add(report);
  });
  for_each(&FileEvidence::pin_traces, [&](const PinTrace& trace) { sorter.add(trace); });
  for_each(&FileEvidence::os_samples, [&](const OsSample& sample) {
    if (sample.tasks.empty()) sorter.add_gauges(sample);
  });
  for_each(&FileEvidence::watched_runs, [&](const auto& run) { go.processes.push_back(process_of(*run)); });
  std::vector<Process> processes = std::move(sorter).finish(std::move(go.processes));
  mark_captured(incident, processes);
  return processes;
}

}  // namespace culprit
