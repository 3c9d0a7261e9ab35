#include <fmt/core.h>

#include "analysis/jfr/late_thread.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/rules/watched_holdup.h"

namespace culprit {
namespace {

// From JDK 10, the concurrent collectors put a poll into every thousandth turn of a counted loop.
bool polls_in_counted_loops(const Facts& facts) {
  const GcTimeline& timeline = facts.memory().timeline;
  if (const auto flag = timeline.flag("UseCountedLoopSafepoints")) return *flag == 1;
  const bool is_concurrent = timeline.collector == Collector::g1 || timeline.collector == Collector::zgc ||
                             timeline.collector == Collector::shenandoah;
  const bool has_unified_log = !timeline.safepoints.empty() && !timeline.safepoints.front()->operation.empty();
  return is_concurrent && facts.process().runtime.java_release.value_or(has_unified_log ? 11 : 8) >= 10;
}

void advise_on_polls(const Facts& facts, bool was_seen_in_loop, Finding& finding) {
  if (was_seen_in_loop && polls_in_counted_loops(facts)) {
    finding.explanation += " This JVM polls in counted loops, but not often enough in this one.";
    finding.remedy = "Have the loop work on its data in smaller pieces.";
    return;
  }
  if (polls_in_counted_loops(facts)) {
    finding.explanation +=
        " This JVM already polls in counted loops, so look for a huge array copy or fill, page faults on mapped files, "
        "or swapping.";
    finding.remedy = "Work on large arrays and mapped files in pieces, and make sure that the host does not swap.";
    return;
  }
  finding.explanation +=
      was_seen_in_loop ? " This one was in a compiled loop that has no safepoint poll."
                       : " The usual cause is a compiled loop with an `int` counter, which has no safepoint poll.";
  const auto release = facts.process().runtime.java_release;
  constexpr std::string_view modern = "`-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000`";
  finding.remedy = !release ? fmt::format("From JDK 10, add {}. On JDK 8, give the loop a `long` counter.", modern)
                   : *release >= 10 ? fmt::format("Add {}, as G1 does by default. {}", modern,
                                                  *release >= 16 ? "A `long` counter no longer helps."
                                                                 : "Or give the loop a `long` counter.")
                                    : "Give the loop a `long` counter, or add `-XX:+UseCountedLoopSafepoints`.";
  if (finding.judgement.confidence == Confidence::high || !finding.culprits.empty()) {
    finding.blame(CulpritKind::flag, "-XX:-UseCountedLoopSafepoints");
  } else {
    finding.notes.emplace_back("a host that swaps or stalls would look alike");
  }
}

// The late thread runs while all others are stopped, so it has used far more CPU than any of them.
const Sighting* busiest_by_far(const Facts& facts) {
  if (facts.primary() == nullptr) return nullptr;
  const auto cpu_of = [](const Sighting* thread) {
    const auto from_os =
        thread->task != nullptr && thread->task->latest != nullptr ? thread->task->latest->cpu_seconds : std::nullopt;
    return (thread->thread->cpu_seconds ? thread->thread->cpu_seconds : from_os).value_or(0);
  };
  Sightings threads = those(facts.primary()->last().threads,
                            [](const Sighting& thread) { return thread.activity->caller.has_value(); });
  std::ranges::stable_sort(threads, std::greater(), cpu_of);
  return threads.size() > 1 && cpu_of(threads[0]) > 3 * cpu_of(threads[1]) &&
                 cpu_of(threads[0]) >= slow_reaching_seconds
             ? threads[0]
             : nullptr;
}

// Compiled code normally knows its place in the source only at polls and calls. A sample in a loop without either is
// put at the next one, which may be in another method that was inlined after the loop. Only the compiled method is
// sure.
void name_loop(const LateSuspect& late, const RecordingFacts& recording, const Facts& facts, Finding& finding) {
  if (!late.loop) return;
  const SharedFrame& loop = *late.loop;
  const Stack& stack = *loop.sample->stack;
  const auto cite = [&](Depth depth, std::string label) {
    cite_event(finding, recording, loop.sample->time, stack, depth, std::move(label));
  };
  if (late.is_past_loop) {
    cite(loop.depth, "where it was once it had stopped");
    finding.notes.emplace_back("it was only sampled after the waits, so the loop is what runs just before that line");
    return;
  }
  Depth compiled = std::max<Depth>(loop.depth, loop.sample->inlined_frames);
  while (compiled > loop.depth && facts.activities().of(*stack.frames[compiled]).is_jdk()) --compiled;
  const bool is_exact = facts.memory().timeline.flag("DebugNonSafepoints") == 1.0;
  const Frame* blamed = stack.frames[is_exact ? loop.depth : compiled];
  finding.title += " in " + method_of(blamed);
  finding.blame(blamed);
  cite(loop.depth,
       fmt::format("in {} of its {} before the waits", format_count(loop.samples), counted(late.samples, "sample")));
  if (is_exact) {
    cite(loop.depth + 1, "called from here");
    if (compiled > loop.depth) finding.blame(stack.frames[loop.depth + 1]);
    return;
  }
  cite(compiled, "the compiled method that holds the loop");
  finding.notes.push_back(fmt::format(
      "samples can land just past a loop, so look at and before that line of {}, and in what it calls there",
      method_of(blamed)));
}

void name_late_thread(const Facts& facts, std::span<const LoggedSafepoint> slow, Finding& finding) {
  const RecordingFacts recording(facts.process());
  const auto sampled = find_late_thread(slow, facts.memory().timeline, recording);
  Groups<Symbol, std::vector<Logged<LateThread>>> reports;
  for (const auto& late : facts.memory().timeline.late_threads) reports[late->name].push_back(late);
  const auto most = std::ranges::max_element(reports, {}, [](const auto& entry) { return entry.second.size(); });
  if (most != reports.end()) {
    const Logged<LateThread>& late = most->second.back();
    finding.title += fmt::format(", waiting for {}", code(late->name.view()));
    finding.cite({late.log->origin.path, late->line, late->name.str()},
                 "reported late " + counted(most->second.size(), "time"));
    finding.blame(CulpritKind::thread, late->name.view());
    if (sampled && sampled->thread.name == late->name) name_loop(*sampled, recording, facts, finding);
  } else if (sampled) {
    const bool is_sure = sampled->stalls_seen > 1 && sampled->has_run_throughout && !sampled->is_past_loop;
    finding.title += fmt::format(", {}waiting for {}", is_sure ? "" : "most likely ", name_of(sampled->thread));
    finding.cite(
        recording.quote(sampled->sample->time, sampled->thread.name.view(), '"' + sampled->thread.name.str() + '"'),
        fmt::format("running at {} of {}", format_count(sampled->stalls_seen),
                    counted(sampled->stalls, "recorded wait")));
    finding.blame(CulpritKind::thread, sampled->thread.name.view());
    name_loop(*sampled, recording, facts, finding);
  } else if (const Sighting* busiest = busiest_by_far(facts)) {
    finding.title += fmt::format(", most likely waiting for {}", name_of(*busiest));
    finding.cite(*busiest, std::nullopt, "has used far more CPU than any other thread");
    finding.blame(CulpritKind::thread, busiest->name());
  } else {
    finding.gaps.push_back({"Which thread is late?", "java -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=500 ..."});
  }
  if (!sampled && has_flight_recorder(facts) && !recording.is_on(EventKind::sample))
    finding.gaps.push_back(recording_gap(facts, "Which loop is it in?", EventKind::sample));
}

// Without a log, the counters still give the total.
bool describe_counters(const Facts& facts, Finding& finding) {
  for (const VmReport* report : facts.memory().reports(EvidenceKind::perf_counters)) {
    const GcCounters& totals = report->counters.back();
    const double seconds = totals.reaching_seconds.value_or(0);
    const double mean = seconds / static_cast<double>(std::max<uint64_t>(totals.safepoints.value_or(1), 1));
    const double share = totals.uptime_seconds > 0.0 ? seconds / totals.uptime_seconds.value_or(1) : 0;
    if (!are_safepoints_slow(seconds, mean, share)) continue;
    finding.judgement = {Severity::warning, Confidence::medium};
    finding.title = fmt::format("the process has stood still for {} before its safepoints, {} on average",
                                format_duration(seconds), format_duration(mean));
    finding.cite({report->origin.path, 0, "sun.rt.safepointSyncTime"}, format_duration(seconds));
    finding.gaps.push_back({"How long are the single waits?", gc_logging_command(facts)});
    return true;
  }
  return false;
}

// Whether the last of these ends a silence that only a suspended machine explains.
bool follows_freeze(std::span<const LoggedSafepoint> safepoints) {
  constexpr size_t usual = 20;
  if (safepoints.size() < usual + 2) return false;
  const auto start = [&](size_t back) { return safepoints[safepoints.size() - 1 - back]->start_seconds; };
  const double silence = start(0) - start(1);
  return silence >= 10 * seconds_per_minute && silence >= 10 * (start(1) - start(usual + 1));
}

// With the share of the time that they took at worst.
std::pair<std::vector<LoggedSafepoint>, double> waits_of_at_least(double seconds, const GcTimeline& timeline) {
  std::vector<LoggedSafepoint> slow;
  std::vector<Loss> losses;
  for (const LoggedSafepoint& safepoint : timeline.safepoints) {
    if (safepoint->reaching_seconds.value_or(0) < seconds ||
        follows_freeze(std::span(timeline.safepoints.data(), &safepoint + 1)))
      continue;
    slow.push_back(safepoint);
    losses.push_back({safepoint->start_seconds, *safepoint->reaching_seconds});
  }
  return {slow, worst_share(losses, timeline)};
}

bool describe_waits(const Facts& facts, std::vector<LoggedSafepoint>& slow, Finding& finding) {
  const GcTimeline& timeline = facts.memory().timeline;
  double least_seconds = slow_reaching_seconds / 5;
  double share = 0;
  std::tie(slow, share) = waits_of_at_least(least_seconds, timeline);
  const bool adds_up = share >= costly_reaching_share && slow.size() >= 5;
  if (!adds_up) std::tie(slow, share) = waits_of_at_least(least_seconds = slow_reaching_seconds, timeline);
  if (slow.empty()) {
    // The JVM's own report is evidence enough when nothing gives the times.
    finding.judgement = {Severity::warning, Confidence::low};
    finding.title = "safepoints time out";
    return timeline.safepoints.empty() && !timeline.late_threads.empty();
  }
  const LoggedSafepoint worst =
      std::ranges::max(slow, {}, [](const LoggedSafepoint& safepoint) { return *safepoint->reaching_seconds; });
  const double longest = *worst->reaching_seconds;

  const bool is_alarming = slow.size() >= 3 || longest >= (slow.size() > 1 ? 2 : 4) * slow_reaching_seconds ||
                           !timeline.late_threads.empty();
  finding.judgement = {!is_alarming                     ? Severity::info
                       : share >= 0.25 || longest >= 10 ? Severity::critical
                                                        : Severity::warning,
                       slow.size() > 1 ? Confidence::high : Confidence::medium};
  finding.title = fmt::format("the process stands still for up to {} before a safepoint", format_duration(longest));
  finding.explanation =
      fmt::format("{} took {} or more to reach{}. ", counted(slow.size(), "safepoint"), format_duration(least_seconds),
                  share > 0 ? fmt::format(", up to {} of the time", format_share(share)) : "");
  finding.cite(quote_of(worst, timeline), "the longest wait");
  return true;
}

// A capture saw a thread that was late only for want of a CPU, and about as late as any that was logged.
bool put_down_to_starvation(const Facts& facts, std::span<const LoggedSafepoint> slow, Finding& finding) {
  const WatchedDelay* starved = longest_starved_delay(facts.process());
  const auto is_longer = [&](const LoggedSafepoint& safepoint) {
    return safepoint->reaching_seconds.value_or(0) > 2 * starved->times.seconds;
  };
  if (starved == nullptr || starved->times.seconds < slow_reaching_seconds / 2 || std::ranges::any_of(slow, is_longer))
    return false;
  finding.judgement = {Severity::info, Confidence::medium};
  finding.title += ", waiting for threads that get no CPU";
  finding.cite(starved->heading, "hardly ran while it was late");
  return true;
}

// A log or a recording also holds the waits that the capture saw, and those that it caused.
bool shows_more_than(const Holdup& holdup, std::span<const LoggedSafepoint> slow, const GcTimeline& timeline) {
  size_t count = 0;
  double longest = 0;
  for (const LoggedSafepoint& safepoint : slow) {
    if (is_examining_operation(timeline.operation_of(safepoint).view())) continue;
    ++count;
    longest = std::max<double>(longest, safepoint->reaching_seconds.value_or(0));
  }
  return count > 2 * holdup.delays.size() || longest > 2 * holdup.worst->times.seconds;
}

}  // namespace

bool are_safepoints_slow(double seconds, double mean_seconds, double share) {
  return seconds >= 4 * slow_reaching_seconds && (mean_seconds >= slow_reaching_seconds / 5 || share >= costly_reaching_share);
}

void check_slow_safepoint(const Facts& facts, Findings& findings) {
  Finding finding;
  std::vector<LoggedSafepoint> slow;
  const std::vector<Holdup> holdups = holdups_of(facts.process());
  const GcTimeline& timeline = facts.memory().timeline;
  const bool is_logged =
      describe_waits(facts, slow, finding) || (timeline.safepoints.empty() && describe_counters(facts, finding));
  if (!is_logged && holdups.empty()) return;
  if (!is_logged ||
      (!holdups.empty() && holdups.front().is_alarming && !shows_more_than(holdups.front(), slow, timeline)))
    finding = {};
  finding.explanation += "Every thread waits for the last one to stop, and GC pause times leave this out.";
  if (holdups.empty() && put_down_to_starvation(facts, slow, finding)) return findings.push_back(std::move(finding));
  holdups.empty() ? name_late_thread(facts, slow, finding) : describe_holdups(holdups, facts, finding);
  if (holdups.empty() || !advise_on_holdup(holdups.front(), finding)) {
    advise_on_polls(facts, !holdups.empty() && holdups.front().worst->basis != LoopBasis::none, finding);
    if (!facts.process().dumps.empty())
      finding.notes.emplace_back(
          "a thread dump waits for a safepoint too, so it shows the code after the loop, not the loop");
  }
  findings.push_back(std::move(finding));
}

}  // namespace culprit
