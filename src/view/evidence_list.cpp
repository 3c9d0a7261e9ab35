#include "view/evidence_list.h"

#include <map>

namespace culprit {
namespace {

void add_count(EvidenceEntry& entry, std::string_view key, size_t count) {
  const auto found = std::ranges::find(entry.counts, key, &std::pair<std::string_view, size_t>::first);
  found != entry.counts.end() ? void(found->second += count) : void(entry.counts.emplace_back(key, count));
}

void list_file(const FileEvidence& file, const HashMap<const ThreadDump*, size_t>& deadlocked,
               std::vector<EvidenceEntry>& list) {
  std::map<EvidenceKind, EvidenceEntry> entries;
  for (const ThreadDump& dump : file.dumps)
    entries[EvidenceKind::thread_dump].dumps.push_back({dump.listed_threads(), deadlocked.at(&dump)});
  if (!file.pin_traces.empty()) add_count(entries[EvidenceKind::pinned_trace], "traces", file.pin_traces.size());
  for (const OsSample& sample : file.os_samples) {
    add_count(entries[sample.kind], "samples", 1);
    add_count(entries[sample.kind], "tasks", sample.tasks.size());
  }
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
  for (const FileEvidence& file : incident.files) list_file(file, deadlocked, list);
  return list;
}

}  // namespace culprit
