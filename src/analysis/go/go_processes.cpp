// Go's output names no process. Tracebacks are matched by their oldest goroutines; everything else goes with the
// tracebacks in its folder, or with those in the folders around it, as when a script makes one for each moment.
#include "analysis/go/go_processes.h"

#include <algorithm>
#include <deque>
#include <map>

#include "analysis/go/go_moments.h"
#include "analysis/go/go_roster.h"
#include "analysis/thread_names.h"
#include "base/scan.h"

namespace culprit {
namespace {

// What the /proc files and metrics of a folder say of whose they are.
struct GoIdentity {
  std::optional<uint32_t> pid;
  std::optional<double> start_seconds;

  [[nodiscard]] bool contradicts(const GoIdentity& other) const {
    return (pid && other.pid && pid != other.pid) ||
           (start_seconds && other.start_seconds && std::abs(*start_seconds - *other.start_seconds) > 2);
  }
  void learn(const GoIdentity& other) {
    pid = pid ? pid : other.pid;
    start_seconds = start_seconds ? start_seconds : other.start_seconds;
  }
};

GoIdentity identity_in(const OsSample& sample) {
  const auto start = std::ranges::find(sample.gauges, GaugeKind::start_time, &Gauge::kind);
  return {sample.pid, start != sample.gauges.end() ? std::optional(start->value) : std::nullopt};
}

struct GoRun {
  Process process;
  GoIdentity identity;
  std::optional<GoRoster> roster;  // of its best dump so far
  Groups<Symbol, bool> folders;
  std::optional<std::pair<Symbol, uint32_t>> end;  // the file and line at which it died
};

std::string_view parent_of(std::string_view folder) { return contains(folder, "/") ? before_last(folder, '/') : ""; }

// One is inside the other, or they differ only in their numbers.
bool are_related_folders(Symbol one, Symbol other) {
  return parent_of(one.view()) == other.view() || parent_of(other.view()) == one.view() ||
         (parent_of(one.view()) == parent_of(other.view()) &&
          shape_of(one.view()).family == shape_of(other.view()).family);
}

class GoSorter {
 public:
  explicit GoSorter(const Incident& incident) : incident_(incident) {
    Groups<Symbol, std::vector<GoIdentity>> stated;
    for (const FileEvidence& file : incident.files) {
      for (const OsSample& sample : file.os_samples) stated[sample.origin.folder].push_back(identity_in(sample));
      for (const ThreadDump& dump : file.dumps) {
        ++dumps_in_folder_[{dump.origin.folder, dump.go_form}];
        if (!dump.runtime.is_go) java_folders_.insert(dump.origin.folder);
      }
    }
    for (const auto& [folder, identities] : stated) {
      GoIdentity all;
      for (const GoIdentity& identity : identities) all.learn(identity);
      if (std::ranges::none_of(identities, [&](const GoIdentity& one) { return one.contradicts(all); }))
        identities_[folder] = all;
    }
  }

  void add_traceback(const ThreadDump& dump) {
    GoRoster roster(dump);
    std::optional<std::pair<std::pair<size_t, bool>, GoRun*>> best;
    for (GoRun* run : candidates_for(dump.origin, dump.line, true)) {
      const auto agreement = run->roster ? roster.agreement_with(*run->roster) : std::nullopt;
      if (!agreement || (dump.ends_process && run->end)) continue;
      const bool is_here = run->folders.find(dump.origin.folder) != nullptr;
      if ((*agreement > 0 || is_here || is_moment_of(*run, dump)) &&
          (!best || std::pair(*agreement, is_here) >= best->first))
        best = {{*agreement, is_here}, run};
    }
    GoRun& run = join(best ? best->second : nullptr, dump, &Process::dumps);
    if (dump.ends_process) end_run(run, dump.origin.path, dump.line);
    if (dump.traits == goroutine_traits || !run.roster) run.roster = std::move(roster);
  }

  void add_goroutine_profile(const ThreadDump& dump) {
    GoRoster roster(dump);
    std::vector<GoRun*> runs = candidates_for(dump.origin, dump.line, false);
    std::erase_if(runs, [&](const GoRun* run) {
      const bool is_here = run->folders.find(dump.origin.folder) != nullptr;
      return (run->roster && !roster.is_same_program(*run->roster)) || (!is_here && !is_moment_of(*run, dump));
    });
    GoRun& run = join(choose(runs, dump.origin), dump, &Process::dumps);
    if (!run.roster) run.roster = std::move(roster);
  }

  void add(const GoCrash& crash) {
    std::vector<GoRun*> runs = candidates_for(crash.origin, crash.quote.line, false);
    std::erase_if(runs, [&](const GoRun* run) {
      return crash.dump_line ? run->end != std::pair(crash.origin.path, *crash.dump_line) : run->end.has_value();
    });
    GoRun& run = enter(choose(runs, crash.origin), crash.origin);
    run.process.go_crash = &crash;
    if (!run.end) end_run(run, crash.origin.path, crash.quote.line);
  }

  void add(const GcRun& gc) {
    std::vector<GoRun*> runs = candidates_for(gc.origin(), gc.logs.front()->line, false);
    std::erase_if(runs, [](const GoRun* run) { return !run->process.gc_logs.empty(); });
    enter(choose(runs, gc.origin()), gc.origin()).process.gc_logs = gc.logs;
    result_.evidence.insert(gc.logs.begin(), gc.logs.end());
  }

  void add(const Profile& profile) {
    join(choose(candidates_for(profile.origin, 0, false), profile.origin), profile, &Process::profiles);
  }

  void add(const OsSample& sample) {
    std::vector<GoRun*> runs = candidates_for(sample.origin, sample.line, false);
    std::erase_if(runs, [&](const GoRun* run) {
      const auto is_schedule = [](const OsSample* other) {
        return other->kind == EvidenceKind::sched_trace && other->line != 0;
      };
      return run->identity.contradicts(identity_in(sample)) ||
             (is_schedule(&sample) && std::ranges::any_of(run->process.os_samples, is_schedule));
    });
    GoRun* chosen = choose(runs, sample.origin);
    // `ps` lists the whole host, and /proc files beside a JVM's dumps are more likely the JVM's.
    const bool is_foreign =
        java_folders_.contains(sample.origin.folder) ||
        (sample.kind == EvidenceKind::ps && sample.pid && chosen != nullptr && chosen->identity.pid != sample.pid);
    if (!sample.runtime.is_go && (chosen == nullptr || is_foreign)) return;
    GoRun& run = join(chosen, sample, &Process::os_samples);
    run.identity.learn(identity_in(sample));
    if (!sample.runtime.version.empty()) run.process.runtime = sample.runtime;
  }

  GoProcesses finish() && {
    HashMap<Symbol, std::vector<Timestamp>> times;
    for (const FileEvidence& file : incident_.files) {
      if (file.time) times[file.folder].push_back(*file.time);
    }
    for (GoRun& run : runs_) {
      run.process.pid = run.identity.pid;
      if (run.identity.start_seconds) run.process.start_time = {*run.identity.start_seconds, true};
      arrange_go_moments(run.process, times);
      result_.processes.push_back(std::move(run.process));
    }
    return std::move(result_);
  }

 private:
  // A crash loop leaves thousands of runs in one log. A line belongs to the next one to end, or to one of the latest.
  std::vector<GoRun*> runs_near(const Origin& origin, uint32_t line, bool from_anywhere) {
    const std::map<uint32_t, GoRun*>& ends = ends_[origin.path];
    if (const auto next = ends.lower_bound(line); next != ends.end() && !from_anywhere) return {next->second};
    constexpr size_t most_runs = 1024;
    const size_t count = std::min(runs_.size(), ends.size() > most_runs ? 8 : most_runs);
    std::vector<GoRun*> runs;
    for (size_t index = runs_.size() - count; index < runs_.size(); ++index) runs.push_back(&runs_[index]);
    return runs;
  }

  void end_run(GoRun& run, Symbol path, uint32_t line) {
    run.end = {path, line};
    ends_[path][line] = &run;
  }

  // Of the runs that do not rule it out, those in the same folder, or else those in related ones.
  std::vector<GoRun*> candidates_for(const Origin& origin, uint32_t line, bool from_anywhere) {
    std::vector<GoRun*> here;
    std::vector<GoRun*> near;
    for (GoRun* candidate : runs_near(origin, line, from_anywhere)) {
      GoRun& run = *candidate;
      const Symbol writer = run.process.origin.writer;
      const bool has_died = run.end && run.end->first == origin.path && run.end->second < line;
      if (has_died || (!writer.empty() && !origin.writer.empty() && writer != origin.writer) ||
          run.identity.contradicts(identities_[origin.folder]))
        continue;
      const auto is_related = [&](const auto& entry) { return are_related_folders(entry.first, origin.folder); };
      if (from_anywhere || run.folders.find(origin.folder) != nullptr) {
        here.push_back(&run);
      } else if (here.empty() &&
                 ((runs_.size() == 1 && !run.process.dumps.empty()) || std::ranges::any_of(run.folders, is_related))) {
        near.push_back(&run);
      }
    }
    return here.empty() ? near : here;
  }

  // In a log, what comes before a crash belongs to the run that crashed. Otherwise there must be no choice.
  static GoRun* choose(const std::vector<GoRun*>& runs, const Origin& origin) {
    const auto next_to_die =
        std::ranges::find_if(runs, [&](const GoRun* run) { return run->end && run->end->first == origin.path; });
    if (next_to_die != runs.end()) return *next_to_die;
    std::vector<GoRun*> listed = runs;
    std::erase_if(listed, [](const GoRun* run) {
      return std::ranges::all_of(run->process.dumps,
                                 [](const ThreadDump* dump) { return dump->traits != goroutine_traits; });
    });
    if (listed.size() == 1) return listed.front();
    return listed.empty() && !runs.empty() ? runs.back() : nullptr;
  }

  // The dump's folder looks like one more moment of the run, and not like another instance with a series of its own.
  bool is_moment_of(const GoRun& run, const ThreadDump& dump) {
    const auto is_simultaneous = [&](const ThreadDump* other) {
      return dump.time && other->time && std::abs(dump.time->seconds - other->time->seconds) < 1;
    };
    const auto is_related = [&](const auto& entry) { return are_related_folders(entry.first, dump.origin.folder); };
    return (dump.ends_process || dumps_in_folder_[{dump.origin.folder, dump.go_form}] == 1) &&
           std::ranges::any_of(run.folders, is_related) && std::ranges::none_of(run.process.dumps, is_simultaneous);
  }

  GoRun& enter(GoRun* run, const Origin& origin) {
    if (run == nullptr) run = &runs_.emplace_back(GoRun{{.origin = origin, .runtime = {.is_go = true}}});
    run->folders[origin.folder] = true;
    run->identity.learn(identities_[origin.folder]);
    return *run;
  }

  template <class Piece>
  GoRun& join(GoRun* chosen, const Piece& piece, std::vector<const Piece*> Process::*member) {
    GoRun& run = enter(chosen, piece.origin);
    (run.process.*member).push_back(&piece);
    result_.evidence.insert(&piece);
    return run;
  }

  const Incident& incident_;
  HashMap<Symbol, GoIdentity> identities_;
  HashMap<std::pair<Symbol, GoForm>, size_t> dumps_in_folder_;
  HashSet<Symbol> java_folders_;
  std::deque<GoRun> runs_;
  HashMap<Symbol, std::map<uint32_t, GoRun*>> ends_;  // by file and line
  GoProcesses result_;
};

}  // namespace

GoProcesses separate_go_processes(const Incident& incident, const std::vector<GcRun>& runs) {
  GoSorter sorter(incident);
  const auto for_each = [&](auto member, auto visit) {
    for (const FileEvidence& file : incident.files) std::ranges::for_each(file.*member, visit);
  };
  // The surest evidence goes first, so that the rest has something to join.
  for_each(&FileEvidence::dumps, [&](const ThreadDump& dump) {
    if (dump.runtime.is_go && dump.go_form == GoForm::traceback) sorter.add_traceback(dump);
  });
  for_each(&FileEvidence::dumps, [&](const ThreadDump& dump) {
    if (dump.runtime.is_go && dump.go_form != GoForm::traceback) sorter.add_goroutine_profile(dump);
  });
  for_each(&FileEvidence::go_crashes, [&](const GoCrash& crash) { sorter.add(crash); });
  for_each(&FileEvidence::profiles, [&](const Profile& profile) { sorter.add(profile); });
  for (const GcRun& run : runs) {
    if (run.logs.front()->runtime.is_go) sorter.add(run);
  }
  for (const bool is_of_runtime : {true, false}) {
    for_each(&FileEvidence::os_samples, [&](const OsSample& sample) {
      if (sample.runtime.is_go == is_of_runtime) sorter.add(sample);
    });
  }
  return std::move(sorter).finish();
}

}  // namespace culprit
