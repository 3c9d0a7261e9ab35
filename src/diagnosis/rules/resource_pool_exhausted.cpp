#include <fmt/core.h>

#include "analysis/resource_pools.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr size_t fewest_borrowers = 3;

enum class Shortage : uint8_t {
  leaked,   // nobody is using the objects
  kept,     // the same threads have been using them throughout
  slow,     // they come back, but borrowers wait for seconds
  moving,   // they come back quickly
  unknown,  // one dump
};

struct Exhaustion {
  Shortage shortage = Shortage::unknown;
  size_t dumps = 0;  // in which the pool is empty
  bool has_lasted = dumps > 1;
};

Exhaustion examine_pool(const EmptyPool& pool, const std::vector<std::vector<EmptyPool>>& history) {
  size_t dumps = 0;
  size_t dumps_unheld = 0;
  HashMap<ThreadKey, size_t> dumps_holding;
  for (const std::vector<EmptyPool>& pools : history) {
    const auto then = std::ranges::find(pools, pool.borrow_function, &EmptyPool::borrow_function);
    if (then == pools.end()) continue;
    ++dumps;
    dumps_unheld += then->holders.empty() ? 1 : 0;
    for (const Sighting* holder : then->holders) ++dumps_holding[holder->key];
  }
  // Go says by itself that a wait has lasted.
  if (dumps == 1 && std::ranges::max(pool.borrowers, {}, &Sighting::waited_minutes)->waited_minutes() > 0)
    return {pool.holders.empty()                  ? Shortage::leaked
            : common_stall(pool.holders).lasts(2) ? Shortage::kept
                                                  : Shortage::slow,
            dumps, true};
  if (3 * dumps_unheld >= 2 * dumps) return {Shortage::leaked, dumps};
  if (dumps < 2) return {Shortage::unknown, dumps};
  // With few threads the same ones may hold it again by chance, so they must also be where they were.
  const auto keeps = [&](const Sighting* holder) {
    return dumps_holding[holder->key] == dumps && holder->previous != nullptr &&
           holder->site() == holder->previous->site();
  };
  const auto has_waited_long = [](const Sighting* borrower) {
    return borrower->stall().is_proven && borrower->stall().lasts(2);
  };
  const bool are_waits_long = 2 * std::ranges::count_if(pool.borrowers, has_waited_long) >= std::ssize(pool.borrowers);
  const bool is_kept = !pool.holders.empty() && std::ranges::all_of(pool.holders, keeps);
  if (is_kept && (are_waits_long || common_stall(pool.holders).lasts(2))) return {Shortage::kept, dumps};
  return {are_waits_long ? Shortage::slow : Shortage::moving, dumps};
}

Judgement judge_exhaustion(const EmptyPool& pool, Exhaustion exhaustion, bool is_only_dump) {
  const Confidence if_named = pool.is_named_like_a_pool ? Confidence::high : Confidence::medium;
  switch (exhaustion.shortage) {
    case Shortage::leaked:
      // A semaphore that nobody holds may be a signal, or a limit on a rate.
      if (!pool.is_named_like_a_pool && (exhaustion.dumps < 2 || !fill_their_pool(pool.borrowers))) return {};
      return exhaustion.has_lasted ? Judgement{Severity::critical, if_named}
                                   : Judgement{Severity::warning, Confidence::medium};
    case Shortage::kept:
      return {Severity::critical, if_named};
    case Shortage::slow:
      return {pool.is_named_like_a_pool ? Severity::warning : Severity::info, Confidence::medium};
    case Shortage::moving:
      return {Severity::info, Confidence::high};
    default: {
      constexpr size_t crowd = 20;
      const bool is_crowded = pool.borrowers.size() >= std::max(crowd, 4 * pool.holders.size());
      return {is_only_dump && is_crowded && pool.is_named_like_a_pool ? Severity::warning : Severity::info,
              Confidence::low};
    }
  }
}

void describe_nested_borrow(const EmptyPool& pool, Finding& finding) {
  const Sighting& holder = typical(pool.nested);
  const Frame* second = holder.frame(borrower_depth(holder));
  finding.title += fmt::format("; {} of them hold one already and want a second in {}",
                               format_count(pool.nested.size()), method_of(second));
  finding.explanation += " Those that could return an object are themselves waiting for one.";
  finding.remedy =
      fmt::format("Pass the borrowed object on to {} instead of borrowing again, or give that call a pool of its own.",
                  method_of(second));
  finding.cite(holder, borrower_depth(holder), "the second borrow");
  finding.blame(second);
}

void describe_leak(const EmptyPool& pool, const Moment& moment, Finding& finding) {
  if (!pool.nested.empty()) return describe_nested_borrow(pool, finding);
  const Sighting& borrower = typical(pool.borrowers);
  finding.title += fmt::format("; no {} is using what it lent", noun_for(borrower));
  finding.explanation +=
      " Its objects were borrowed and never returned, or those that wait each hold one already and want a second.";
  if (borrower.goroutine != nullptr) {
    finding.remedy =
        "Return each one on every path: `defer rows.Close()` and `defer tx.Rollback()`; check the error paths first.";
    return;
  }
  finding.remedy = with_library_advice(
      "Return each object on every path, with try-with-resources; check the error paths first.", borrower);
  finding.gaps.push_back(
      {"Which code borrowed the objects and still refers to them?", heap_dump_gap(moment.facts).command});
}

void describe_holders(const EmptyPool& pool, Shortage shortage, Finding& finding) {
  finding.remedy = "Borrow for less time, or enlarge the pool if what stands behind it can take more.";
  if (shortage == Shortage::moving)
    finding.explanation += " It is full but moving: its objects come back, and those that wait get their turn.";
  if (shortage == Shortage::slow)
    finding.explanation += " Its objects come back, but most borrowers have waited for seconds.";
  if (shortage == Shortage::unknown) finding.explanation += " One dump cannot show whether its objects come back.";
  if (pool.holders.empty()) return;
  const Sighting& holder = typical(pool.holders);
  finding.title += holder.has(Mark::awaits_transaction) ? "; its users wait for a row lock"
                                                        : fmt::format("; what it lent is in use{}", in_site(holder));
  finding.cite(holder, holder.activity->site(),
               fmt::format("{}, {}", counted(pool.holders.size(), "likely holder"), describe(holder.doing())));
  if (shortage != Shortage::kept && shortage != Shortage::slow) return;
  finding.depend_on(pool.holders);
  if (holder.has(Mark::awaits_transaction)) {
    finding.remedy =
        "Those that have a connection wait for a row that another transaction has locked. Find that one, and let it "
        "commit before it does anything slow.";
    return;
  }
  finding.blame(holder.site());
  finding.remedy = fmt::format(
      "Bound the time spent{} while an object is borrowed, or return it before that. A larger pool would fill up too.",
      in_site(holder));
  if (shortage == Shortage::kept)
    finding.explanation += fmt::format(" The same {}s have kept its objects throughout.", noun_for(holder));
}

void report_exhaustion(const EmptyPool& pool, Exhaustion exhaustion, const Moment& moment, Findings& findings) {
  const Sighting& borrower = typical(pool.borrowers);
  const Frame* borrow = borrower.frame(borrow_depth(borrower));
  Finding& finding = findings.emplace_back();
  finding.judgement = judge_exhaustion(pool, exhaustion, moment.now.position == 0);
  finding.subject = pool.borrow_function.str();
  const Frame* caller = borrower.frame(borrower_depth(borrower));
  finding.title = fmt::format("{} wait on an empty pool in {}{}", census(pool.borrowers), method_of(borrow),
                              caller != borrow ? ", called from " + method_of(caller) : "");
  finding.explanation = exhaustion.dumps > 1
                            ? fmt::format("The pool is empty in {}.", counted(exhaustion.dumps, "dump"))
                            : "The pool is empty.";
  finding.blame(borrow);
  finding.cite(borrower, borrow_depth(borrower), "waits for an object");
  finding.cite(borrower, borrower_depth(borrower), "asked for here");
  finding.account_for(pool.borrowers);
  exhaustion.shortage == Shortage::leaked ? describe_leak(pool, moment, finding)
                                          : describe_holders(pool, exhaustion.shortage, finding);
  if (!exhaustion.has_lasted) finding.gaps.push_back({"Does the pool stay empty?", dump_series_command(moment.facts)});
}

}  // namespace

void check_resource_pool_exhausted(const Moment& moment, Findings& findings) {
  if (empty_pools_of(moment.now).empty()) return;
  std::vector<std::vector<EmptyPool>> history;
  for (const Snapshot* snapshot : moment.recent()) history.push_back(empty_pools_of(*snapshot));
  for (const EmptyPool& pool : history.back()) {
    if (pool.borrowers.size() >= fewest_borrowers)
      report_exhaustion(pool, examine_pool(pool, history), moment, findings);
  }
}

}  // namespace culprit
