#include "analysis/same_process.h"

#include <algorithm>
#include <cmath>

#include "base/scan.h"
#include "model/recording.h"

namespace culprit {
namespace {

bool contradicts(const ThreadDump& dump, const Process& process) {
  // Tools print more or less of the same version.
  const std::string_view ours = dump.runtime.version.view();
  const std::string_view theirs = process.runtime.version.view();
  const bool same_version = ours.starts_with(theirs) || theirs.starts_with(ours);
  const bool same_pid = !dump.pid || !process.pid || dump.pid == process.pid;
  const bool same_writer =
      dump.origin.writer.empty() || process.origin.writer.empty() || dump.origin.writer == process.origin.writer;
  return !same_version || !same_pid || !same_writer;
}

// The platform threads that run Java code, which every kind of dump lists.
struct Roster {
  explicit Roster(const ThreadDump& dump) {
    for (const Thread& thread : dump.threads) {
      if (!thread.id || thread.is_virtual || thread.frames().empty()) continue;
      names.emplace(*thread.id, thread.name);
      newest = std::max(newest, *thread.id);
    }
  }

  // Threads that are old enough to be in the other roster, but are not.
  [[nodiscard]] size_t missing_from(const Roster& other) const {
    return static_cast<size_t>(std::ranges::count_if(
        names, [&](const auto& entry) { return entry.first < other.newest && !other.names.contains(entry.first); }));
  }

  HashMap<uint64_t, Symbol> names;
  uint64_t newest = 0;
};

// The share of thread ids on which two dumps disagree, when they disagree on more than a few.
double disagreement(const ThreadDump& one, const ThreadDump& other) {
  const Roster ours(one);
  const Roster theirs(other);
  size_t shared = 0;
  size_t renamed = 0;
  for (const auto& [id, name] : ours.names) {
    const Symbol* their_name = find_in(theirs.names, id);
    if (their_name == nullptr) continue;
    ++shared;
    // Servers append the request to the name of the thread that serves it.
    if (!contains(name.view(), their_name->view()) && !contains(their_name->view(), name.view())) ++renamed;
  }
  // Threads may end between two dumps, but old ones cannot appear.
  const size_t appeared = std::min(ours.missing_from(theirs), theirs.missing_from(ours));
  constexpr size_t tolerated = 2;
  if (renamed + appeared <= tolerated) return 0;
  return static_cast<double>(renamed + appeared) / static_cast<double>(shared + appeared);
}

// On Linux a process's first threads get the ids that follow its own.
double distance_from_pid(const ThreadDump& dump, uint32_t pid) {
  double nearest = INFINITY;
  for (const Thread& thread : dump.threads) {
    if (thread.native_id) nearest = std::min(nearest, std::abs(static_cast<double>(*thread.native_id) - pid));
  }
  return nearest;
}

}  // namespace

std::optional<double> start_mismatch(Timestamp start, const Process& process) {
  if (process.start_time) return std::abs(start.seconds - process.start_time->seconds);
  for (const ThreadDump* dump : process.dumps) {
    // A dump has local time, and zones differ by whole quarter hours.
    if (dump->time && dump->uptime_seconds)
      return std::abs(
          std::remainder(dump->time->seconds - *dump->uptime_seconds - start.seconds, 15 * seconds_per_minute));
  }
  return std::nullopt;
}

bool is_other_than_recorded(const Process& process, const VmReport& report) {
  const auto is_other_run = [&](const VmReport* other) {
    return other->recording != nullptr && (other->origin.path == report.origin.path ||
                                           (other->recording->stated_start && report.recording->stated_start));
  };
  const auto is_recorded_elsewhere = [&](const ThreadDump* dump) {
    return dump->traits.tool == recorded_dump_tool && dump->pid != report.pid && report.pid;
  };
  const auto& release = process.runtime.java_release;
  return std::ranges::any_of(process.vm_reports, is_other_run) ||
         std::ranges::any_of(process.dumps, is_recorded_elsewhere) ||
         (release && report.runtime.java_release && release != report.runtime.java_release);
}

std::optional<double> fit_of(const ThreadDump& dump, const Process& process) {
  if (process.dumps.empty() || contradicts(dump, process)) return std::nullopt;
  constexpr double most_disagreement = 0.2;
  const double disagreed = disagreement(dump, *process.dumps.back());
  if (disagreed > most_disagreement) return std::nullopt;
  if (!dump.pid) return -disagreed;
  return (dump.pid == process.pid ? 1 : 1 / (2 + distance_from_pid(*process.dumps.back(), *dump.pid))) - disagreed;
}

}  // namespace culprit
