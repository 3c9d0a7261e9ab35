// `memory-leak` and `classloader-leak`, from a history.
#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/go_phrases.h"
#include "diagnosis/history_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr double one_mebibyte = 1 << 20;
// Caches take longer to fill than pools do.
constexpr double lasting_memory_seconds = 3 * seconds_per_day;

// Memory that grows is an alarm only if it is heading for trouble.
std::optional<Judgement> judge_memory_rise(const SteadyRise& rise, const Outlook& outlook, Confidence when_lasting) {
  if (!rise.is_lasting) {
    if (outlook.is_closing_in(rise)) return Judgement{Severity::warning, Confidence::medium};
    return rise.amount() >= rise.since.low && outlook.seconds_left() < seconds_per_day &&
                   rise.seconds() >= 10 * seconds_per_minute
               ? std::optional(Judgement{})
               : std::nullopt;
  }
  const bool is_heading_for_limit = outlook.seconds_left() <= std::max(30 * seconds_per_day, 5 * rise.seconds());
  return is_heading_for_limit || rise.amount() >= rise.since.low ? Judgement{Severity::warning, when_lasting}
                                                                 : Judgement{};
}

std::string growth_title(std::string_view what, const SteadyRise& rise) {
  return fmt::format("{} has grown from {} to {}, at {}", what, format_bytes(rise.since.low), format_bytes(rise.level),
                     format_byte_rate(rise.per_second));
}

void check_watched_heap(const Facts& facts, const WatchedRun& run, Findings& findings) {
  const auto limit = run.samples.back().limit_on(Measure::heap_live_bytes);
  if (!limit) return;
  const auto rise = steady_rise_of(readings_of_live_heap(run),
                                   {std::max(0.05 * limit->value, one_mebibyte), 0.2, lasting_memory_seconds, true},
                                   reached_limit(run, Measure::heap_live_bytes));
  if (!rise) return;
  const Outlook outlook{limit, rise->level, rise->per_second};
  const auto judgement = judge_memory_rise(*rise, outlook, Confidence::high);
  if (!judgement) return;
  Finding& finding = add_rise_finding(run, *rise, outlook, *judgement, "live heap", Measure::heap_live_bytes, findings);
  finding.title = growth_title("the live heap", *rise);
  finding.brings = Condition::heap_filling;
  finding.remedy = heap_leak_remedy;
  finding.gaps.push_back(histograms_gap(facts));
}

// A JVM touches its heap little by little, so only what lies beyond all of the heap counts.
std::optional<double> beyond_heap(const WatchSample& sample, bool is_go) {
  const Extent& all = sample[Measure::anonymous_bytes];
  const auto heap = is_go ? std::optional(0.0) : sample.highest(Measure::heap_committed_bytes);
  return all && heap && all.low > *heap ? std::optional(all.low - *heap) : std::nullopt;
}

std::optional<SteadyRise> footprint_rise(const WatchedRun& run) {
  const FloorReadings readings =
      readings_of(run, [&](const WatchSample& sample) { return beyond_heap(sample, run.runtime.is_go); });
  const auto limit = reached_limit(run, Measure::resident_bytes);
  if (run.runtime.is_go) return steady_rise_of(readings, {64 * one_mebibyte, 0.5, lasting_memory_seconds}, limit);
  // The last of the heap is still being touched after the whole has outgrown it, but not for as long again.
  double touched_seconds = 0;
  for (const WatchSample& sample : run.samples)
    touched_seconds = beyond_heap(sample, false) ? touched_seconds : 2 * sample.seconds.high;
  const auto settled = std::ranges::lower_bound(readings, touched_seconds, {}, &FloorReading::seconds);
  if (auto rise = steady_rise_of({settled, readings.end()}, {128 * one_mebibyte, 0.25, lasting_memory_seconds}, limit))
    return rise;
  const double heap = recent_peak(run, Measure::heap_committed_bytes, INFINITY).value_or(0);
  return steady_rise_of(readings, {std::max(512 * one_mebibyte, heap / 4), 0.5, lasting_memory_seconds}, limit);
}

void check_watched_footprint(const WatchedRun& run, Findings& findings) {
  const bool is_go = run.runtime.is_go;
  const auto rise = footprint_rise(run);
  if (!rise) return;
  const Outlook outlook{run.samples.back().limit_on(Measure::resident_bytes),
                        rise->level + rise->latest.sample->highest(Measure::heap_committed_bytes).value_or(0),
                        rise->per_second};
  const auto judgement = judge_memory_rise(*rise, outlook, Confidence::medium);
  if (!judgement) return;
  Finding& finding = add_rise_finding(run, *rise, outlook, *judgement,
                                      is_go ? "anonymous_bytes" : "anonymous_bytes-heap_committed_bytes",
                                      Measure::anonymous_bytes, findings);
  finding.title = growth_title(is_go ? "the memory in use" : "the memory outside the heap", *rise);
  finding.follows = {Condition::threads_piling_up, Condition::metaspace_filling};
  finding.remedy = is_go ? "Look for goroutines that never end, a map or slice that only grows, and memory of C code."
                         : "Look for direct buffers, `Inflater`s and `Deflater`s that are never closed, and native "
                           "libraries. `MALLOC_ARENA_MAX=2` curbs what glibc itself holds back.";
  finding.remedy_as_effect = "Fix the cause above, which takes memory too, and see whether this goes on.";
  if (is_go) {
    finding.gaps = {live_gap(run, "Do goroutines pile up?"), heap_profiles_gap()};
  } else {
    finding.gaps.push_back({"Which part of the JVM grows? This needs `-XX:NativeMemoryTracking=summary`.",
                            fmt::format("jcmd {0} VM.native_memory baseline; sleep 3600; jcmd {0} VM.native_memory "
                                        "summary.diff",
                                        run.identity.pid)});
  }
}

// Only a collection of the old generation unloads classes, and each gives the live heap a new value.
bool has_outlived_collection(const SteadyRise& rise) {
  std::optional<double> earlier;
  for (const WatchSample* sample = rise.since.sample; sample <= rise.latest.sample; ++sample) {
    const auto live = sample->highest(Measure::heap_live_bytes);
    const bool is_late = sample->seconds.low >= rise.since.seconds() + rise.seconds() / 3;
    if (std::exchange(earlier, live) != live && live && is_late) return true;
  }
  return false;
}

}  // namespace

void check_watched_memory(const Facts& facts, Findings& findings) {
  check_watched_heap(facts, *facts.process().watched, findings);
  check_watched_footprint(*facts.process().watched, findings);
}

void check_watched_classes(const Facts& facts, Findings& findings) {
  const WatchedRun& run = *facts.process().watched;
  const auto rise =
      steady_rise_of(readings_of(run, Measure::metaspace_bytes), {16 * one_mebibyte, 0.2, lasting_memory_seconds, true},
                     reached_limit(run, Measure::metaspace_bytes));
  if (!rise) return;
  const double more_classes = rise->latest.sample->highest(Measure::classes).value_or(0) -
                              std::min((*rise->since.sample)[Measure::classes].low, 1e18);
  const Outlook outlook{run.samples.back().limit_on(Measure::metaspace_bytes), rise->level, rise->per_second};
  auto judgement = judge_memory_rise(*rise, outlook, Confidence::high);
  constexpr double fewest_classes = 200;
  if (!judgement || more_classes < fewest_classes) return;
  const bool is_proven = has_outlived_collection(*rise);
  Finding& finding = add_rise_finding(run, *rise, outlook, is_proven ? *judgement : Judgement{},
                                      info_of(Measure::metaspace_bytes).key, Measure::metaspace_bytes, findings);
  finding.title = "loaded classes pile up: " + growth_title("the space that they take", *rise);
  finding.explanation +=
      fmt::format(" There are {} more classes, {}.", format_measure(Measure::classes, more_classes),
                  is_proven ? "and collections do not unload them" : "but no collection has yet tried to unload them");
  finding.brings = Condition::metaspace_filling;
  finding.remedy = loader_leak_remedy;
  finding.gaps.push_back(loader_stats_gap(facts));
}

}  // namespace culprit
