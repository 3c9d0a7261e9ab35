// `gc-thrash`, `slow-safepoint` and `cpu-starvation`, from a history. They tell of the present, which is its end.
#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/history_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

void cite_stretch(const WatchedRun& run, const SampleStretch& stretch, Measure total, Finding& finding) {
  finding.cite(quote_of(run, *stretch.first, total), "the total before");
  finding.cite(quote_of(run, *stretch.last, total), "and after");
}

// A spell that the process came out of survives coarsening as a peak.
void remark_on_worst_pause(const WatchedRun& run, Findings& findings) {
  for (size_t index = run.samples.size(); index-- > 1;) {
    const SampleStretch stretch{&run.samples[index - 1], &run.samples[index]};
    if (stretch.last->highest(Measure::paused_share) < 0.5 || stretch.growth(Measure::full_gcs) < 5 ||
        stretch.growth(Measure::gc_seconds) < 10 ||
        stretch.last->highest(Measure::heap_live_bytes) <
            0.8 * stretch.last->highest(Measure::heap_limit).value_or(INFINITY))
      continue;
    Finding& finding = findings.emplace_back();
    finding.judgement = {Severity::info, Confidence::medium};
    finding.title = fmt::format("since cleared: {} on a full heap, around {}",
                                counted(static_cast<size_t>(stretch.growth(Measure::full_gcs)), "full collection"),
                                format_timestamp(run.start_time.plus(stretch.last->seconds.low)));
    finding.explanation = "The end of the history does not show it.";
    finding.remedy = "Find what needed so much memory then, or raise `-Xmx`.";
    return finding.cite(quote_of(run, *stretch.last, Measure::paused_share), "at its worst");
  }
}

}  // namespace

void check_watched_thrash(const Facts& facts, Findings& findings) {
  const WatchedRun& run = *facts.process().watched;
  const WatchSample& last = run.samples.back();
  const double full_share =
      last.highest(Measure::heap_live_bytes).value_or(0) / last.highest(Measure::heap_limit).value_or(INFINITY);
  // Collections that were asked for leave room.
  const SampleStretch brief = last_stretch(run, 30);
  const bool is_futile = full_share >= 0.8 && brief.seconds() >= 5 && brief.growth(Measure::full_gcs) >= 3 &&
                         brief.share(Measure::gc_seconds) >= 0.25;
  // One full collection of a large heap can outlast the brief stretch, and a batch can keep the collector busy a while.
  const SampleStretch stretch = is_futile ? brief : last_stretch(run, 5 * seconds_per_minute);
  const double share = stretch.share(Measure::gc_seconds);
  if (!is_futile && (stretch.seconds() < 2 * seconds_per_minute || share < 0.5))
    return remark_on_worst_pause(run, findings);
  Finding& finding = findings.emplace_back();
  finding.judgement = {full_share >= 0.8 && share >= 0.5 ? Severity::critical : Severity::warning,
                       is_futile ? Confidence::high : Confidence::medium};
  finding.brings = Condition::heap_full;
  finding.follows = {Condition::heap_filling};
  finding.title = fmt::format(
      "collections took {} of the last {}{}", format_share(share), format_duration(stretch.seconds()),
      full_share > 0 ? fmt::format(", and leave the old generation {} full", format_share(std::min(1.0, full_share)))
                     : "");
  finding.explanation = fmt::format("{} of them stopped the process to collect the whole heap.",
                                    format_measure(Measure::full_gcs, stretch.growth(Measure::full_gcs)));
  finding.remedy = "If the live data is all needed, raise `-Xmx`; else keep or allocate less. Restart to recover.";
  finding.remedy_as_effect = thrash_remedy_as_effect;
  finding.root_culprit = {CulpritKind::flag, "-Xmx"};
  cite_stretch(run, stretch, Measure::gc_seconds, finding);
  finding.gaps.push_back(histograms_gap(facts));
}

void check_watched_safepoints(const Facts& facts, Findings& findings) {
  const WatchedRun& run = *facts.process().watched;
  const SampleStretch stretch = last_stretch(run, 10 * seconds_per_minute);
  const double seconds = stretch.growth(Measure::reaching_seconds);
  const double mean = seconds / std::max(1.0, stretch.growth(Measure::safepoints));
  if (!are_safepoints_slow(seconds, mean, stretch.share(Measure::reaching_seconds))) return;
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::warning, Confidence::medium};
  finding.title = fmt::format("the process stood still for {} of the last {} before its safepoints, {} on average",
                              format_duration(seconds), format_duration(stretch.seconds()), format_duration(mean));
  finding.explanation = "Every thread waits for the last one to stop, and GC pause times leave this out.";
  finding.remedy = "Find the thread that is late. It is in a long counted loop or array copy, or is kept off the CPU.";
  cite_stretch(run, stretch, Measure::reaching_seconds, finding);
  finding.gaps.push_back(live_gap(run, "Which thread and method hold up the safepoints?"));
}

void check_watched_throttling(const Facts& facts, Findings& findings) {
  const WatchedRun& run = *facts.process().watched;
  const SampleStretch stretch = last_stretch(run, 10 * seconds_per_minute);
  // Every JVM is throttled while it starts, so a share means little until a few minutes have passed.
  constexpr double fewest_periods = 2000;
  const double periods = stretch.growth(Measure::quota_periods);
  Finding* finding =
      periods >= fewest_periods
          ? report_throttling(facts, stretch.growth(Measure::throttled_periods) / periods, Confidence::high, findings)
          : nullptr;
  if (finding == nullptr) return;
  finding->title += " in the last " + format_duration(stretch.seconds());
  finding->is_background = true;
  cite_stretch(run, stretch, Measure::throttled_periods, *finding);
}

}  // namespace culprit
