#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/evidence_kind.h"
#include "model/gc_log.h"
#include "model/os_sample.h"
#include "model/profile.h"
#include "model/thread_dump.h"
#include "model/vm_report.h"

namespace culprit {

struct WatchedRun;

// Something in a file that could not be read: where, and what was lost.
struct Problem {
  std::optional<EvidenceKind> kind;  // none when it concerns the whole file
  std::string text;
};

// All that was read from one file.
struct FileEvidence {
  std::string path;
  Symbol folder;
  std::vector<ThreadDump> dumps;
  std::vector<PinTrace> pin_traces;
  std::vector<OsSample> os_samples;
  std::vector<GcLog> gc_logs;
  std::vector<VmReport> vm_reports;
  std::vector<Profile> profiles;
  std::vector<GoCrash> go_crashes;
  std::vector<std::shared_ptr<const WatchedRun>> watched_runs;
  std::optional<Timestamp> time;         // of a file that holds nothing else, and dates those beside it
  std::optional<uint32_t> captured_pid;  // of the manifest of a bundle
  std::vector<Problem> problems;
  std::string looks_like;  // for a file that holds no evidence: `an empty file`

  [[nodiscard]] bool has_evidence() const {
    return !dumps.empty() || !pin_traces.empty() || !os_samples.empty() || !gc_logs.empty() || !vm_reports.empty() ||
           !profiles.empty() || !go_crashes.empty() || !watched_runs.empty();
  }
};

// The evidence about one run of one process.
struct Process {
  std::vector<const ThreadDump*> dumps;                                 // in time order
  std::vector<std::pair<const ThreadDump*, const ThreadDump*>> copies;  // each with the dump that it repeats
  std::vector<const PinTrace*> pin_traces;
  std::vector<const OsSample*> os_samples;
  std::vector<const GcLog*> gc_logs;  // in time order
  std::vector<const VmReport*> vm_reports;
  std::vector<const Profile*> profiles;  // in time order
  const GoCrash* go_crash = nullptr;
  const WatchedRun* watched = nullptr;  // a process that has this has no other evidence
  // For dumps that hold no time of their own, from other evidence of the same moment.
  HashMap<const ThreadDump*, Timestamp> lent_times;
  Origin origin;  // of its first piece of evidence
  Runtime runtime;
  std::optional<uint32_t> pid;
  std::optional<uint32_t> captured_pid;  // by which culprit reached it, perhaps from outside its container
  std::optional<Timestamp> start_time;

  [[nodiscard]] std::optional<Timestamp> time_of(const ThreadDump& dump) const {
    const Timestamp* lent = find_in(lent_times, &dump);
    return lent != nullptr ? *lent : dump.time;
  }
};

struct Incident {
  std::unique_ptr<Dictionary> dictionary = std::make_unique<Dictionary>();
  std::vector<FileEvidence> files;
};

}  // namespace culprit
