#include <fmt/core.h>

#include <cmath>

#include "analysis/accumulation.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"
#include "diagnosis/rules/thread_origins.h"

namespace culprit {
namespace {

constexpr size_t fewest_leaked = 8;

// Seen to grow from dump to dump, by more than threads that come and go would make it by chance.
bool is_growing(const Accumulation& pile) {
  const size_t intervals = pile.sizes.size() - 1;
  if (intervals == 0 || pile.new_owners < (intervals > 1 ? 3 : 5) || pile.growth() < 3 || pile.sizes.front() == 0)
    return false;
  if (pile.seconds_observed.value_or(stall_seconds) < stall_seconds) return false;
  // One step up is a burst, or a pool being filled.
  const bool is_spread = pile.births && !pile.births_are_ids ? pile.births->waves >= 5
                                                             : pile.intervals_grown >= std::min<size_t>(intervals, 2);
  if (!is_spread || (intervals > 1 && pile.intervals_grown < 2)) return false;
  return pile.ended == 0 ||
         static_cast<double>(pile.growth()) >= 3 * std::sqrt(static_cast<double>(pile.growth() + 2 * pile.ended));
}

// The ages show a pile that has grown for so long that threads with a limited life would have begun to end.
bool has_grown_for_long(const Accumulation& pile) {
  if (!pile.is_steady() || pile.births_are_ids || 20 * pile.ended > pile.owners) return false;
  constexpr double shortest_span_seconds = 20;
  const double span = pile.now - pile.births->first_seconds;
  const bool is_old = span >= pile.now / 2 || span >= 2 * seconds_per_hour || pile.has_lost_no_number;
  return is_old && span >= shortest_span_seconds && pile.owners >= (pile.births->is_regular ? 10 : 20);
}

// With neither ages nor growth to go by, only a number that no design would choose.
bool is_absurdly_large(const Accumulation& pile, const Sighting& member) {
  if ((pile.births && !pile.births_are_ids) || pile.is_one_pool || pile.ended > 0 || member.activity->is_io())
    return false;
  const size_t bound = member.has(Mark::worker) ? 100 : 500;
  return pile.births ? pile.is_steady() && pile.owners >= bound : pile.owners >= 2 * bound;
}

bool is_standing_still(const Sightings& threads) {
  const auto has_run = [](const Sighting* thread) { return thread->previous != nullptr && thread->stall().dumps == 1; };
  return 10 * std::ranges::count_if(threads, has_run) <= std::ssize(threads);
}

// The least number of threads that is suspicious, or nothing for threads that are in use whatever their number.
std::optional<size_t> suspicious_size(const Accumulation& pile, const Sighting& member, const Series& series) {
  constexpr size_t many = 50;
  constexpr size_t very_many = 200;
  const Doing doing = member.doing();
  if (!series.traits().has_stacks) return 2 * many;
  if (doing == Doing::unknown || doing == Doing::running || member.has(Mark::carrier)) return std::nullopt;
  // Virtual threads pile up under any burst. Those that nothing will ever wake are the leak.
  if (member.thread->is_virtual) {
    const bool is_abandoned = doing == Doing::taking || doing == Doing::putting || doing == Doing::awaiting_future ||
                              doing == Doing::awaiting_latch || doing == Doing::awaiting_signal;
    return is_abandoned && !member.has_timeout() && pile.sizes.size() >= 3 && pile.ended == 0 ? std::optional(2 * many)
                                                                                              : std::nullopt;
  }
  if (!pile.is_one_pool && doing != Doing::reading) return fewest_leaked;
  // The tasks of one pool, and the threads of connections, are in use for as long as they run.
  if (!is_standing_still(pile.threads)) return doing == Doing::reading ? std::nullopt : std::optional(very_many);
  return pile.sizes.size() == 1 ? very_many : doing == Doing::reading ? many : 2 * fewest_leaked;
}

std::optional<Judgement> judge_pile(const Accumulation& pile, const Sighting& member, const Series& series) {
  const auto least = suspicious_size(pile, member, series);
  if (!least || pile.threads.size() < *least) return std::nullopt;
  const bool grows = is_growing(pile);
  const bool is_old = has_grown_for_long(pile);
  // Clients that reconnect after a restart look like a leak of connections for some minutes.
  const double span =
      pile.births && !pile.births_are_ids ? pile.births->span_seconds() : pile.seconds_observed.value_or(0);
  if (member.doing() == Doing::reading && !member.has(Mark::client_call) && span < 10 * seconds_per_minute)
    return grows ? std::optional(Judgement{}) : std::nullopt;
  if (grows && is_old)
    return Judgement{Severity::warning, *least == fewest_leaked ? Confidence::high : Confidence::medium};
  if (grows || is_old)
    return Judgement{Severity::warning, *least == fewest_leaked ? Confidence::medium : Confidence::low};
  if (is_absurdly_large(pile, member)) return Judgement{Severity::warning, Confidence::low};
  const bool is_suggestive =
      !pile.is_one_pool && pile.is_steady() && pile.ended == 0 && pile.owners >= (pile.births_are_ids ? 30 : 10);
  return is_suggestive ? std::optional(Judgement{}) : std::nullopt;
}

std::optional<double> threads_per_second(const Accumulation& pile) {
  const auto owners_per_second = pile.births && !pile.births_are_ids ? pile.births->per_second() : std::nullopt;
  if (is_growing(pile) && pile.seconds_observed && !(owners_per_second && pile.is_steady()))
    return static_cast<double>(pile.growth()) / *pile.seconds_observed;
  if (!owners_per_second) return std::nullopt;
  return *owners_per_second * static_cast<double>(pile.threads.size()) / static_cast<double>(pile.owners);
}

std::string leak_history(const Accumulation& pile, const Sighting& member) {
  std::vector<std::string> sentences;
  if (pile.births && !pile.births_are_ids) {
    const double age = pile.now - pile.births->first_seconds;
    const auto& time = member.snapshot->dump->time;
    const std::string since = time ? fmt::format("since {} ({} before the last dump)",
                                                 format_timestamp(time->plus(-age)), format_duration(age))
                                   : "for " + format_duration(age);
    sentences.push_back(fmt::format("They have been piling up {}.", since));
  }
  if (pile.sizes.size() > 1 && pile.growth() > 0) {
    sentences.push_back(fmt::format("From the first dump to the last they grew from {} to {}.",
                                    format_count(pile.sizes.front()), format_count(pile.sizes.back())));
  }
  if (!pile.is_one_pool && member.has(Mark::worker))
    sentences.push_back(fmt::format("They belong to {}.", counted(pile.owners, "separate executor")));
  if (sentences.empty()) sentences.emplace_back("The dump holds no ages, so it cannot show since when.");
  return joined(sentences, " ");
}

std::string leak_remedy(const Accumulation& pile, const Sighting& member) {
  const Frame* loop = member.frame(member.activity->entry);
  if (loop == nullptr) return "Find the code that starts these threads, and stop each one when its work is done.";
  if (pile.is_one_pool || member.thread->is_virtual || member.activity->is_io()) {
    return fmt::format("Give the wait{} a timeout or a way to be cancelled, and bound the number of these tasks.",
                       in_site(member));
  }
  if (loop->class_name() == "java.util.TimerThread")
    return "Call `cancel()` on each `Timer` when its owner is done with it, or share one `ScheduledExecutorService`.";
  if (loop->class_name().starts_with("io.netty"))
    return "Share one `EventLoopGroup` between clients, or call `shutdownGracefully()` on each.";
  if (member.activity->caller) {
    return fmt::format(
        "Each {} starts a thread. Close every one that is made, including defaults that get replaced, or share one.",
        code(before(simple_class_name(loop->class_name()), "$")));
  }
  const bool is_closeable = member.snapshot->dump->runtime.java_release >= 19;
  return fmt::format("Share one executor, or {} each when its work is done. An idle worker keeps its executor alive.",
                     is_closeable ? "close (try-with-resources)" : "call `shutdown()` on");
}

// Says when the limit will be reached, and raises the severity if that is soon.
void forecast(const Facts& facts, const Series& series, std::optional<double> rate, size_t leaked, Finding& finding) {
  // Few hosts survive ten times this many.
  constexpr double dangerous_threads = 1000;
  bool is_urgent =
      static_cast<double>(leaked) >= dangerous_threads || rate.value_or(0) * seconds_per_hour >= dangerous_threads;
  if (const Gauge* limit = facts.os().lowest(GaugeKind::thread_limit)) {
    const double room = limit->value - static_cast<double>(series.last().dump->listed_threads());
    const std::string bound = format_count(static_cast<size_t>(limit->value));
    finding.cite(limit->quote, "shared with the user's or cgroup's other processes");
    if (room <= 0) finding.effects.push_back(fmt::format("the limit of {} threads has been reached", bound));
    if (room > 0 && rate)
      finding.effects.push_back(
          fmt::format("the limit of {} threads will be reached in about {}", bound, format_duration(room / *rate)));
    is_urgent |= room < limit->value / 5 || (rate && room / *rate < seconds_per_day);
  } else if (finding.is_alarm() && !facts.process().captured_pid) {
    finding.gaps.push_back(
        {"How many threads may the process have?",
         fmt::format("grep -sH . /proc/{}/limits /sys/fs/cgroup/pids.max > limits.txt", pid_of(facts))});
  }
  if (is_urgent && finding.is_alarm() && finding.judgement.confidence != Confidence::low)
    finding.judgement.severity = Severity::critical;
}

Gap origin_gap(const Facts& facts, std::optional<double> rate) {
  constexpr double starts_to_catch = 5;
  const double seconds = rate ? starts_to_catch / *rate : 10 * seconds_per_minute;
  const std::string question = "Which code starts these threads?";
  return has_flight_recorder(facts)
             ? recording_gap(facts, question, EventKind::thread_start, seconds)
             : Gap{question, "jdb -attach DEBUG_PORT  # then: stop in java.lang.Thread.start, and: where"};
}

void report_leak(const Accumulation& pile, Judgement judgement, const Facts& facts, const Series& series,
                 ThreadOrigins& origins, Findings& findings) {
  const Sighting& member = typical(pile.threads);
  const std::optional<double> rate = threads_per_second(pile);
  const std::optional<Depth> loop =
      member.activity->application ? member.activity->application : member.activity->entry;
  const bool has_own_loop = member.activity->caller.has_value();
  Finding& finding = findings.emplace_back();
  finding.judgement = judgement;
  finding.is_gradual = true;
  finding.brings = Condition::threads_piling_up;
  finding.subject = member.family.str() + member.function(member.activity->entry).str();
  const std::string place = has_own_loop                    ? " in " + method_of(member.frame(loop))
                            : member.doing() == Doing::idle ? " with nothing to do"
                                                            : "";
  finding.title = fmt::format("{}{} {}{}", who(pile.threads), place, "are leaking",
                              rate ? fmt::format(", at {}", format_rate(*rate)) : "");
  finding.explanation = leak_history(pile, member);
  finding.remedy = leak_remedy(pile, member);
  finding.cite(*pile.threads.front(), std::nullopt, "the oldest");
  finding.cite(*pile.threads.back(), std::nullopt, "the newest");
  if (loop)
    finding.cite(member, has_own_loop ? loop : member.activity->call,
                 has_own_loop ? "the loop that they stay in" : "where they wait; no application frame");
  if (has_own_loop) finding.blame(member.frame(loop));
  if (const std::string pattern = name_pattern(pile.threads); pattern != "*")
    finding.blame(CulpritKind::thread, pattern);

  finding.depend_on(pile.threads);
  if (!origins.trace(pile.threads, finding)) finding.gaps.push_back(origin_gap(facts, rate));
  if (!member.thread->is_virtual) forecast(facts, series, rate, pile.threads.size(), finding);
  if (judgement.confidence == Confidence::low)
    finding.gaps.push_back({"Does their number keep growing?", dump_series_command(facts)});
}

// One object of a library may have threads of several kinds, such as a reactor and its workers.
bool comes_with(const Sightings& threads, const Sightings& leaders) {
  const Activity& own = *typical(threads).activity;
  const Activity& theirs = *typical(leaders).activity;
  const double ratio = static_cast<double>(threads.size()) / static_cast<double>(leaders.size());
  return !own.application && !theirs.application && own.library != nullptr && theirs.library != nullptr &&
         own.library->name == theirs.library->name && std::abs(ratio - std::round(ratio)) < ratio / 20 &&
         leaders.front()->thread->id < threads.front()->thread->id;
}

void link_companions(const std::vector<std::pair<Sightings, size_t>>& leaks, Findings& findings) {
  for (const auto& leak : leaks) {
    const auto leader =
        std::ranges::find_if(leaks, [&](const auto& other) { return comes_with(leak.first, other.first); });
    if (leader == leaks.end()) continue;
    findings[leader->second].account_for(leak.first);
    findings[leak.second].remedy_as_effect = "They grow in step with the threads above, and end with them.";
  }
}

// A heap dump shows what no thread dump can: that nothing else knows of them any more.
void report_orphans(const Orphans& orphans, const HeapDump& dump, Findings& findings) {
  const std::string_view name = orphans.threads[orphans.threads.size() / 2]->name.view();
  const std::string label =
      fmt::format("{} of these are kept alive only by their own threads", format_count(orphans.count));
  for (Finding& finding : findings) {
    const auto is_theirs = [&](const Citation& citation) {
      return std::ranges::any_of(orphans.threads,
                                 [&](const Thread* thread) { return citation.quote.text == thread->name.view(); });
    };
    if (!finding.is_alarm() || std::ranges::none_of(finding.citations, is_theirs)) continue;
    finding.judgement.confidence = Confidence::high;
    return finding.cite(dump.quote(orphans.class_name.str()), label);
  }
  // Any other object may be a connection that its thread serves.
  constexpr size_t fewest_executors = 20;
  if (!orphans.class_name.view().ends_with("ThreadPoolExecutor") || orphans.count < fewest_executors) return;
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::warning, Confidence::medium};
  finding.is_gradual = true;
  finding.brings = Condition::threads_piling_up;
  finding.subject = orphans.class_name.str();
  finding.title =
      fmt::format("{} were dropped without a shutdown, and leak {} such as {}", counted(orphans.count, "executor"),
                  counted(orphans.threads.size(), "thread"), code(name));
  finding.explanation = "Nothing refers to them but their own threads, so nothing can give them work or end them.";
  finding.remedy = "Shut each executor down when it is done with, or share one.";
  finding.cite(dump.quote(orphans.class_name.str()), label);
}

}  // namespace

void check_thread_leak(const Facts& facts, Findings& findings) {
  ThreadOrigins origins(facts);
  for (const Series& series : facts.series()) {
    if (!series.traits().lists_all_platform_threads) continue;
    std::vector<std::pair<Sightings, size_t>> leaks;
    for (const Cohort& cohort : cohorts_of(series)) {
      const auto pile = accumulation_of(cohort, series, fewest_leaked);
      const auto judgement = pile ? judge_pile(*pile, typical(pile->threads), series) : std::nullopt;
      if (!judgement) continue;
      leaks.emplace_back(pile->threads, findings.size());
      report_leak(*pile, *judgement, facts, series, origins, findings);
    }
    link_companions(leaks, findings);
  }
  origins.report_rest(findings);
  if (const HeapFacts* heap = facts.memory().last_heap_dump()) {
    for (const Orphans& orphans : heap->orphans) report_orphans(orphans, *heap->dump, findings);
  }
}

}  // namespace culprit
