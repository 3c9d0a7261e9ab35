#include "analysis/go/os_threads.h"

#include <fmt/core.h>

namespace culprit {
namespace {

constexpr double default_go_thread_limit = 10'000;

std::vector<Gauge> thread_counts_of(const Facts& facts) {
  std::vector<Gauge> counts;
  for (const GaugeKind kind : {GaugeKind::runtime_threads, GaugeKind::thread_count}) {
    for (const Gauge* gauge : facts.os().readings(kind)) counts.push_back(*gauge);
    if (!counts.empty()) return counts;
  }
  for (const OsSample* sample : facts.process().os_samples) {
    if (sample->tasks.empty()) continue;
    counts.push_back(
        {GaugeKind::thread_count,
         static_cast<double>(sample->tasks.size()),
         {sample->origin.path, sample->tasks.front().line, fmt::format("{} tasks", sample->tasks.size())}});
  }
  return counts;
}

const OsSample* sample_with(const Gauge& gauge, const Process& process) {
  return *std::ranges::find(process.os_samples, gauge.quote.path,
                            [](const OsSample* sample) { return sample->origin.path; });
}

// The latest dump that lies beside the count, or else the latest of all.
const Snapshot* snapshot_beside(const std::optional<Gauge>& count, const Facts& facts) {
  const Series* series = facts.primary();
  if (series == nullptr || !series->traits().lists_all_platform_threads) return nullptr;
  for (auto snapshot = series->snapshots.rbegin(); count && snapshot != series->snapshots.rend(); ++snapshot) {
    if (snapshot->dump->origin.folder == sample_with(*count, facts.process())->origin.folder) return &*snapshot;
  }
  return &series->last();
}

}  // namespace

ThreadTakers thread_takers_in(const Snapshot& snapshot) {
  ThreadTakers takers{&snapshot};
  for (const Sighting& goroutine : snapshot.sightings) {
    if (goroutine.activity->is_outside_go()) {
      takers.in_calls.push_back(&goroutine);
    } else if (goroutine.goroutine->is_locked_to_thread) {
      takers.locked.push_back(&goroutine);
    }
  }
  return takers;
}

OsThreads::OsThreads(const Facts& facts) : limit(default_go_thread_limit) {
  const OsFacts& os = facts.os();
  std::vector<Gauge> counts = thread_counts_of(facts);
  if (!counts.empty()) count = counts.back();
  for (const Gauge* gauge : os.readings(GaugeKind::peak_threads)) counts.push_back(*gauge);
  if (!counts.empty()) peak = std::ranges::max(counts, {}, &Gauge::value);

  max_procs = facts.memory().timeline.flag("GOMAXPROCS");
  if (const Gauge* procs = os.latest(GaugeKind::max_procs)) max_procs = procs->value;
  if (const Gauge* own = os.latest(GaugeKind::runtime_thread_limit); own != nullptr && own->value != limit)
    std::tie(limit, limit_quote) = std::pair(own->value, own->quote);
  if (const Gauge* lowest = os.lowest(GaugeKind::thread_limit); lowest != nullptr && lowest->value < limit)
    std::tie(limit, limit_quote) = std::pair(lowest->value, lowest->quote);
  const GoCrash* crash = facts.process().go_crash;
  has_run_out = crash != nullptr && crash->ending == GoEnding::out_of_threads;
  if (crash != nullptr && crash->thread_limit)
    std::tie(limit, limit_quote) = std::pair(*crash->thread_limit, crash->quote);

  if (const Snapshot* snapshot = snapshot_beside(count, facts)) takers = thread_takers_in(*snapshot);
  const auto beside_count = [&](GaugeKind kind) {
    const Gauge* gauge = os.latest(kind);
    return gauge != nullptr && count && gauge->quote.path == count->quote.path ? std::optional(gauge->value)
                                                                               : std::nullopt;
  };
  const bool is_whole = takers.snapshot != nullptr && takers.snapshot->dump->is_whole;
  in_calls = is_whole ? static_cast<double>(takers.in_calls.size()) : beside_count(GaugeKind::goroutines_outside_go);
  idle = beside_count(GaugeKind::idle_threads);
  if (idle || !count) return;
  // Where nothing says which goroutines are locked, all of them might be.
  const auto goroutines =
      is_whole ? static_cast<double>(takers.snapshot->sightings.size()) : beside_count(GaugeKind::goroutines);
  const auto taken = is_whole && takers.shows_locked() ? static_cast<double>(takers.size()) : goroutines;
  constexpr double runtime_helpers = 3;
  if (taken) idle = std::max(0.0, count->value - *taken - max_procs.value_or(1) - runtime_helpers);
}

double OsThreads::ordinary_count() const {
  // Every short call that the scheduler notices costs a thread for good, so busy servers collect some for each core.
  constexpr double on_any_machine = 100;
  constexpr double on_unknown_machine = 250;
  return max_procs ? std::max(on_any_machine, 3 * *max_procs) : on_unknown_machine;
}

}  // namespace culprit
