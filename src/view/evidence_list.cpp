#include "view/evidence_list.h"

#include <map>

#include "model/history.h"
#include "model/recording.h"
#include "view/heap_tables.h"

namespace culprit {
namespace {

void add_count(EvidenceEntry& entry, std::string_view key, size_t count) {
  const auto found = std::ranges::find(entry.figures, key, &std::pair<std::string_view, Cell>::first);
  std::get<int64_t>(found != entry.figures.end() ? found->second
                                                 : entry.figures.emplace_back(key, int64_t{0}).second) +=
      static_cast<int64_t>(count);
}

// Over all runs in the file. `jstat` gives totals, and so no maximum.
std::vector<std::pair<std::string_view, Cell>> gc_summary_of(const FileEvidence& file) {
  size_t pauses = 0;
  size_t full_gcs = 0;
  size_t safepoints = 0;
  double seconds = 0;
  std::optional<double> longest;
  bool shows_collections = false;
  for (const GcLog& log : file.gc_logs) {
    safepoints += log.safepoints.empty() ? log.safepoint_statistics.size() : log.safepoints.size();
    shows_collections |= !log.events.empty();
    for (const GcEvent& event : log.events) {
      if (!event.is_pause()) continue;
      ++pauses;
      full_gcs += event.kind == GcKind::full ? 1 : 0;
      seconds += event.pause_seconds;
      longest = std::max(longest.value_or(0), 1000.0 * event.pause_seconds);
    }
  }
  for (const VmReport& report : file.vm_reports) {
    if (report.kind != EvidenceKind::gc_log) continue;
    shows_collections = true;
    pauses += report.counters.back().pauses;
    full_gcs += report.counters.back().full_gcs;
    seconds += report.counters.back().pause_seconds;
  }
  return {{"pauses", pauses > 0 ? count_cell(pauses) : Cell()},
          {"full_gcs", shows_collections ? count_cell(full_gcs) : Cell()},
          {"total_pause_ms", pauses > 0 ? Cell(1000 * seconds) : Cell()},
          {"max_pause_ms", optional_cell(longest)},
          {"safepoints", safepoints > 0 ? count_cell(safepoints) : Cell()}};
}

void summarise_sample(const OsSample& sample, EvidenceEntry& entry) {
  if (sample.kind == EvidenceKind::jfr) return;
  add_count(entry, "samples", 1);
  if (!sample.runtime.is_go) add_count(entry, "tasks", sample.tasks.size());
}

void summarise_report(const VmReport& report, EvidenceEntry& entry) {
  if (report.heap_dump != nullptr) {
    add_count(entry, "objects", report.heap_dump->tree.reachable_objects());
    entry.lists = heap_summary_lists(*report.heap_dump);
  } else if (report.recording != nullptr) {
    add_count(entry, "events", report.recording->events);
    add_count(entry, "chunks", report.recording->chunks);
  } else {
    add_count(entry, "samples", 1);
    if (!report.classes.empty()) add_count(entry, "classes", report.classes.size());
  }
}

void list_file(const FileEvidence& file, bool dates_dumps, const HashMap<const ThreadDump*, size_t>& deadlocked,
               std::vector<EvidenceEntry>& list) {
  std::map<EvidenceKind, EvidenceEntry> entries;
  for (const ThreadDump& dump : file.dumps)
    entries[EvidenceKind::thread_dump].dumps.push_back({dump.listed_threads(), deadlocked.at(&dump)});
  if (!file.pin_traces.empty()) add_count(entries[EvidenceKind::pinned_trace], "traces", file.pin_traces.size());
  for (const OsSample& sample : file.os_samples) summarise_sample(sample, entries[sample.kind]);
  for (const VmReport& report : file.vm_reports) summarise_report(report, entries[report.kind]);
  for (const Profile& profile : file.profiles) {
    entries[EvidenceKind::profile].figures = {{"type", std::string(name_of(profile.kind))},
                                              {"stacks", count_cell(profile.samples.size())}};
  }
  for (const auto& run : file.watched_runs) {
    add_count(entries[EvidenceKind::history], "runs", 1);
    add_count(entries[EvidenceKind::history], "samples", run->samples.size());
  }
  if (!file.go_crashes.empty()) add_count(entries[EvidenceKind::crash_log], "crashes", file.go_crashes.size());
  if (file.captured_pid) entries[EvidenceKind::manifest];
  if (file.time && dates_dumps) entries[EvidenceKind::timestamp].figures = {{"time", format_timestamp(*file.time)}};
  if (!file.gc_logs.empty() || entries.contains(EvidenceKind::gc_log))
    entries[EvidenceKind::gc_log].figures = gc_summary_of(file);
  for (const Problem& problem : file.problems) {
    if (problem.kind && !entries.contains(*problem.kind)) entries[*problem.kind].status = EvidenceStatus::unreadable;
  }
  if (entries.empty()) {
    EvidenceEntry& entry = entries[EvidenceKind::other];
    entry.status = file.problems.empty() ? EvidenceStatus::ignored : EvidenceStatus::unreadable;
    if (file.problems.empty()) entry.problems.push_back("looks like " + file.looks_like);
  }
  for (auto& [kind, entry] : entries) {
    for (const Problem& problem : file.problems) {
      if (problem.kind.value_or(kind) == kind) entry.problems.push_back(problem.text);
    }
    if (entry.status == EvidenceStatus::complete && !entry.problems.empty()) entry.status = EvidenceStatus::partial;
    entry.path = file.path;
    entry.kind = kind;
    list.push_back(std::move(entry));
  }
}

}  // namespace

std::vector<EvidenceEntry> list_evidence(const Incident& incident,
                                         const HashMap<const ThreadDump*, size_t>& deadlocked) {
  std::vector<EvidenceEntry> list;
  HashSet<Symbol> go_folders;
  for (const auto& [dump, count] : deadlocked) {
    if (dump->traits.is_of_goroutines) go_folders.insert(dump->origin.folder);
  }
  for (const FileEvidence& file : incident.files) list_file(file, go_folders.contains(file.folder), deadlocked, list);
  return list;
}

}  // namespace culprit
