#include "analysis/gc_runs.h"

#include <algorithm>
#include <cmath>

namespace culprit {
namespace {

// How far a log is from going on with a run, or nothing if it cannot.
std::optional<double> distance_from(const GcRun& run, const GcLog& log) {
  const GcLog& last = *run.logs.back();
  const bool is_other_collector =
      log.collector != last.collector && log.collector != Collector::unknown && last.collector != Collector::unknown;
  if (is_other_collector || log.origin.path == last.origin.path) return std::nullopt;
  if (const auto start = run.start_time(); start && log.start_time) {
    const double apart = std::abs(start->seconds - log.start_time->seconds);
    // Two logs of the same moments agree closely. Later on, the wall clock drifts, or is set.
    const bool overlaps = log.starts_with_jvm || log.first_seconds < last.last_seconds - 1;
    constexpr double drift = 1e-3;
    return apart <= (overlaps ? 0.05 : seconds_per_minute) + drift * log.first_seconds.value_or(0)
               ? std::optional(apart)
               : std::nullopt;
  }
  // A separate safepoint log goes with the latest run.
  if (log.events.empty()) return -run.start_time().value_or(Timestamp{}).seconds;
  const double gap = log.first_seconds.value_or(0) - last.last_seconds;
  return !log.starts_with_jvm && log.clock == last.clock && gap > -1 ? std::optional(gap) : std::nullopt;
}

}  // namespace

std::optional<Timestamp> GcRun::start_time() const {
  const auto found = std::ranges::find_if(logs, [](const GcLog* log) { return log->start_time.has_value(); });
  return found == logs.end() ? std::nullopt : (*found)->start_time;
}

std::vector<GcRun> gc_runs_of(const Incident& incident) {
  Groups<std::pair<Symbol, Symbol>, std::vector<const GcLog*>> neighbours;
  for (const FileEvidence& file : incident.files) {
    for (const GcLog& log : file.gc_logs) {
      if (!log.is_recorded) neighbours[{log.origin.folder, log.origin.writer}].push_back(&log);
    }
  }
  std::vector<GcRun> all;
  for (auto& [place, logs] : neighbours) {
    std::ranges::stable_sort(logs, {}, [](const GcLog* log) {
      return std::pair(log->events.empty() && !log->start_time,
                       log->starts_with_jvm ? 0 : log->first_seconds.value_or(0));
    });
    std::vector<GcRun> runs;
    for (const GcLog* log : logs) {
      std::optional<std::pair<double, GcRun*>> nearest;
      for (GcRun& run : runs) {
        const auto distance = distance_from(run, *log);
        if (distance && (!nearest || *distance <= nearest->first)) nearest = {*distance, &run};
      }
      (nearest ? *nearest->second : runs.emplace_back()).logs.push_back(log);
    }
    std::ranges::stable_sort(runs, {}, [](const GcRun& run) { return run.start_time().value_or(Timestamp{}).seconds; });
    std::ranges::move(runs, std::back_inserter(all));
  }
  return all;
}

}  // namespace culprit
