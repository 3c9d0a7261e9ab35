#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/go_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

// The dump in which most goroutines were in calls that take a thread.
struct Burst {
  ThreadTakers peak;
  size_t at_first = 0;
  size_t at_last = 0;
  std::optional<double> per_second;  // while it still grows

  [[nodiscard]] size_t size() const { return peak.in_calls.size(); }
  [[nodiscard]] bool is_over() const { return 2 * at_last < size(); }
};

Burst burst_of(const Series& series) {
  Burst burst;
  std::optional<std::pair<double, size_t>> before;
  for (const Snapshot& snapshot : series.snapshots) {
    ThreadTakers takers = thread_takers_in(snapshot);
    const size_t size = takers.in_calls.size();
    if (snapshot.position == 0) burst.at_first = size;
    if (snapshot.dump->is_whole || size > burst.at_last) burst.at_last = size;
    if (snapshot.seconds) {
      const bool grows =
          before && before->second > 0 && size > before->second + size / 10 && *snapshot.seconds > before->first;
      burst.per_second =
          grows ? std::optional(static_cast<double>(size - before->second) / (*snapshot.seconds - before->first))
                : std::nullopt;
      before = {*snapshot.seconds, size};
    }
    if (size >= burst.size()) burst.peak = std::move(takers);
  }
  return burst;
}

// Up to a few hundred can be a fixed set of workers, which is there from the first dump.
std::optional<Judgement> judge_burst(const Burst& burst, const OsThreads& threads) {
  constexpr size_t notable = 50;
  constexpr size_t beyond_a_pool = 200;
  const auto size = static_cast<double>(burst.size());
  if (size >= threads.limit / 2 ||
      (threads.has_run_out && burst.size() > burst.peak.locked.size() && burst.size() >= 10))
    return Judgement{Severity::critical, Confidence::high};
  if (burst.size() < notable || size < 2 * threads.max_procs.value_or(0)) return std::nullopt;
  const bool has_grown = burst.size() >= 2 * burst.at_first + notable || burst.per_second;
  if (burst.size() >= beyond_a_pool)
    return Judgement{Severity::warning, has_grown ? Confidence::high : Confidence::medium};
  if (has_grown && (burst.per_second || burst.size() >= 2 * notable))
    return Judgement{Severity::warning, Confidence::medium};
  return Judgement{Severity::info, Confidence::medium};
}

std::string explosion_remedy(const Sighting& member) {
  const std::string bound = fmt::format(
      "Bound how many goroutines can be{} at once, with a semaphore or a fixed set of workers", in_site(member));
  const auto passes = [&](std::string_view function) {
    return std::ranges::any_of(member.thread->frames(),
                               [&](const Frame* frame) { return contains(frame->function.view(), function); });
  };
  if (passes("getaddrinfo")) return "Check the name server, and resolve without C: set `GODEBUG=netdns=go`.";
  if (passes("os.(*Process).Wait")) return bound + ": each child process that is waited for takes a thread.";
  if (member.doing() == Doing::in_c_call) return bound + ", and give the C call a timeout; a context cannot cancel it.";
  return bound + ". `debug.SetMaxThreads` only moves the crash.";
}

void report_burst(const Burst& burst, Judgement judgement, const OsThreads& threads, Findings& findings) {
  const auto sites = group_by(burst.peak.in_calls, [](const Sighting& goroutine) { return goroutine.site(); });
  const Sighting& member = typical(sites.front());
  const Frame* call = member.frame(member.activity->call);
  const std::string_view c_function = after(call != nullptr ? call->method() : "", "func_");
  Finding& finding = findings.emplace_back();
  finding.judgement = judgement;
  finding.brings = Condition::threads_piling_up;
  finding.title = fmt::format(
      "{} each {} an OS thread in {}{}", counted(sites.front().size(), "goroutine"), burst.is_over() ? "held" : "hold",
      member.doing() == Doing::in_c_call && !c_function.empty() ? "the C function " + code(c_function)
                                                                : method_of(call),
      member.site() != call ? ", called from " + method_of(member.site()) : "");
  finding.explanation = fmt::format("A goroutine {} keeps its thread, so the runtime starts another for the rest.",
                                    describe(member.doing()));
  const bool has_count = threads.peak && threads.peak->value >= static_cast<double>(burst.size());
  if (has_count) {
    finding.explanation +=
        fmt::format(" The process {} {}{}.", threads.peak->value > threads.count->value ? "had up to" : "has",
                    counted(static_cast<size_t>(threads.peak->value), "thread"),
                    threads.max_procs ? fmt::format(", for a `GOMAXPROCS` of {}", *threads.max_procs) : "");
  }
  if (const uint32_t minutes = std::ranges::max(sites.front(), {}, &Sighting::waited_minutes)->waited_minutes())
    finding.explanation +=
        fmt::format(" The oldest call has lasted {}.", format_duration(minutes * seconds_per_minute));
  cite_call_and_site(finding, member, std::string(describe(member.doing())), "called from here");
  finding.blame(member.site());
  cite_go_statement(member, false, finding);
  for (const Sightings& others : std::span(sites).subspan(1).first(std::min<size_t>(sites.size() - 1, 2))) {
    if (5 * others.size() < sites.front().size()) break;
    finding.cite(*others.front(), others.front()->activity->site(),
                 fmt::format("and {} more here", format_count(others.size())));
    finding.blame(others.front()->site());
  }
  if (has_count) finding.cite(threads.peak->quote, "the count of threads");
  weigh_thread_limit(threads, std::max(static_cast<double>(burst.peak.size()), threads.peak ? threads.peak->value : 0),
                     burst.is_over() ? std::nullopt : burst.per_second, finding);
  if (burst.is_over())
    finding.notes.push_back(
        fmt::format("this is from dump {}; the calls have returned since, and the next burst will do the same",
                    burst.peak.snapshot->position + 1));
  finding.notes.emplace_back(ending_threads_note);
  finding.remedy = explosion_remedy(member);
  finding.account_for(burst.peak.in_calls);
  finding.depend_on(sites.front());
}

// Counters or a crash show the threads, and no dump shows what for.
void report_unexplained(const OsThreads& threads, const Facts& facts, Findings& findings) {
  const bool has_died = threads.has_run_out;
  const double count = threads.count ? threads.count->value : 0;
  const double unexplained = count - threads.idle.value_or(0) - static_cast<double>(threads.takers.size());
  const bool is_by_locks =
      2 * static_cast<double>(threads.takers.locked.size()) >= std::min(threads.limit, std::max(count, 20.0));
  if (is_by_locks || (!has_died && (unexplained < 2 * threads.ordinary_count() || threads.takers.snapshot != nullptr)))
    return;
  // The host may have refused a thread because of other processes.
  if (has_died && threads.limit < threads.ordinary_count() && threads.takers.snapshot != nullptr) return;
  Finding& finding = findings.emplace_back();
  const bool are_in_calls = threads.in_calls >= unexplained / 2 && threads.takers.snapshot == nullptr;
  finding.judgement = {Severity::warning, are_in_calls ? Confidence::high : Confidence::low};
  finding.brings = Condition::threads_piling_up;
  finding.title = fmt::format(
      "the process {} {}{}", has_died ? "came to have" : "has",
      counted(static_cast<size_t>(has_died ? threads.limit : count), "OS thread"),
      are_in_calls ? ", for goroutines in system calls or C calls" : ", and the evidence does not show what for");
  finding.explanation = "Each goroutine in a system call or C call, or locked to its thread, takes one.";
  if (threads.count) finding.cite(threads.count->quote, "the count of threads");
  weigh_thread_limit(threads, has_died ? threads.limit : count, std::nullopt, finding);
  if (has_died) finding.cite(facts.process().go_crash->quote, "it could start no more");
  finding.remedy =
      "Find the call that blocks, and bound how many goroutines can be in it at once. `debug.SetMaxThreads` only moves "
      "the crash.";
  finding.gaps.push_back({"Which goroutines take the threads?", goroutine_series_command()});
}

// Only threads that were locked can have ended.
void report_past_peak(const OsThreads& threads, Findings& findings) {
  if (!threads.peak || !threads.count || threads.peak->value < threads.count->value + 2 * threads.ordinary_count())
    return;
  Finding& finding = findings.emplace_back();
  finding.title = fmt::format("the process once had {}, and no dump shows what for",
                              counted(static_cast<size_t>(threads.peak->value), "OS thread"));
  finding.explanation = "They have ended since, as the threads of locked goroutines do.";
  finding.cite(threads.peak->quote, "the peak");
}

}  // namespace

void check_thread_explosion(const Facts& facts, Findings& findings) {
  const OsThreads threads(facts);
  const Burst burst = facts.primary() != nullptr ? burst_of(*facts.primary()) : Burst{};
  const auto judgement = burst.size() > 0 ? judge_burst(burst, threads) : std::nullopt;
  judgement ? report_burst(burst, *judgement, threads, findings) : report_unexplained(threads, facts, findings);
  if (findings.empty()) report_past_peak(threads, findings);
}

}  // namespace culprit
