#include <fmt/core.h>

#include "analysis/go/go_pools.h"
#include "analysis/go/go_wait_edges.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/cycles.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr size_t most_goroutines_shown = 4;

bool stands_still(const Sighting& goroutine) { return goroutine.stall().lasts(1); }

// Every edge is inferred, so a cycle counts once it has lasted, or if much is already queued behind it.
Judgement judge_go_cycle(const CycleGroup& group, const Moment& moment) {
  const Sightings& members = group.cycle->threads;
  const bool is_well_founded = std::ranges::all_of(members, [&](const Sighting* member) {
    const Because because = moment.now.waits.edge_of(*member).because;
    return because == Because::is_past_lock || because == Because::waits_to_write || because == Because::runs_task;
  });
  if (those(members, stands_still).size() == members.size())
    return {Severity::critical,
            is_well_founded || moment.now.dump->has_stalled ? Confidence::high : Confidence::medium};
  constexpr size_t long_queue = 10;
  if (group.behind.size() < long_queue) return {};
  return {Severity::warning, is_well_founded ? Confidence::medium : Confidence::low};
}

std::string describe_go_wait(const Sighting& goroutine, const WaitEdge& edge) {
  const std::string holder = edge.holder == &goroutine ? "itself" : name_of(*edge.holder);
  if (goroutine.doing() != Doing::locking)
    return fmt::format("{} is {}, most likely for {}", name_of(goroutine), describe(goroutine.doing()), holder);
  if (edge.because == Because::waits_to_write)
    return fmt::format("{} must let the writer, {}, go first", name_of(goroutine), holder);
  if (goroutine.goroutine->wait == GoWait::write_lock)
    return fmt::format("{} waits for the readers to leave, most likely {}", name_of(goroutine), holder);
  return fmt::format("{} wants {}, most likely held by {}", name_of(goroutine), awaited_lock_phrase(goroutine), holder);
}

const Frame* frame_that_locked(const Sighting& holder, const WaitCycle& cycle) {
  for (const Sighting* waiter : cycle.threads) {
    const WaitEdge& edge = waiter->snapshot->waits.edge_of(*waiter);
    if (edge.holder == &holder && edge.locking_depth) return holder.frame(*edge.locking_depth);
  }
  return holder.site();
}

void explain_go_cycle(const WaitCycle& cycle, Finding& finding) {
  const Sighting& first = *cycle.threads.front();
  const auto member_with = [&](auto is_wanted) {
    const auto found = std::ranges::find_if(cycle.threads, is_wanted);
    return found != cycle.threads.end() ? *found : nullptr;
  };
  const Sighting* reader =
      member_with([](const Sighting* member) { return member->goroutine->wait == GoWait::read_lock; });
  const Sighting* writer =
      member_with([](const Sighting* member) { return member->goroutine->wait == GoWait::write_lock; });
  const Sighting* unlocked = member_with([](const Sighting* member) { return member->doing() != Doing::locking; });
  if (cycle.threads.size() == 1) {
    finding.title = fmt::format("{} asks for {} that its caller {} most likely holds already", method_of(first.site()),
                                awaited_lock_phrase(first), method_of(frame_that_locked(first, cycle)));
    finding.remedy =
        "Go's locks cannot be taken twice, nor a read lock upgraded: call a helper that does not lock. If the caller "
        "does not hold it, some path returned without `Unlock`.";
  } else if (cycle.threads.size() == 2 && reader != nullptr && writer != nullptr) {
    finding.title =
        fmt::format("{} takes a read lock that {} holds already, while {} waits for the write lock",
                    method_of(reader->site()), method_of(frame_that_locked(*reader, cycle)), method_of(writer->site()));
    finding.remedy = fmt::format(
        "A waiting writer keeps new readers out, so `RLock` must not nest. Give {} a variant that does not lock.",
        method_of(reader->site()));
  } else if (unlocked != nullptr) {
    const Sighting& awaited = *unlocked->snapshot->waits.edge_of(*unlocked).holder;
    finding.title = fmt::format("{} holds a lock while {}, and {} needs that lock to go on",
                                method_of(unlocked->site()), describe(unlocked->doing()), method_of(awaited.site()));
    finding.remedy = fmt::format("Release the lock before the wait{}.", in_site(*unlocked));
  } else {
    std::vector<std::string> sites;
    for (const Sighting* member : cycle.threads) {
      if (std::ranges::count(sites, method_of(member->site())) == 0) sites.push_back(method_of(member->site()));
    }
    finding.title = fmt::format("{} each hold a lock that another needs, in {}",
                                counted(cycle.threads.size(), "goroutine"), listed(sites));
    finding.remedy =
        sites.size() == 1
            ? "Order the locks by a fixed key, such as an id, before taking either."
            : "Take these locks in the same order on every path, or release the first before taking the second.";
  }
  finding.remedy += " Restart to recover.";
}

void report_go_cycle(const CycleGroup& group, const Moment& moment, Findings& findings) {
  const WaitCycle& cycle = *group.cycle;
  Finding& finding = findings.emplace_back(start_cycle_finding(group, judge_go_cycle(group, moment), moment));
  explain_go_cycle(cycle, finding);
  finding.explanation += "Go records no owners of locks, so they are inferred from the stacks.";
  for (const Sighting* member : std::span(cycle.threads).first(std::min(cycle.threads.size(), most_goroutines_shown))) {
    const WaitEdge& edge = moment.now.waits.edge_of(*member);
    finding.cite(*member, member->activity->site(), describe_go_wait(*member, edge));
    finding.blame(member->site());
    if (edge.locking_depth && edge.locking_depth > edge.holder->activity->site()) {
      finding.cite(*edge.holder, *edge.locking_depth,
                   fmt::format("{} came through here with the lock", name_of(*edge.holder)));
      finding.blame(edge.holder->frame(*edge.locking_depth));
    }
  }
}

Finding& add_standstill(const std::vector<Sightings>& groups, Judgement judgement, Findings& findings) {
  Finding& finding = findings.emplace_back();
  finding.judgement = judgement;
  finding.subject = groups.front().front()->site()->text();
  for (const Sightings& group : std::span(groups).first(std::min(groups.size(), most_goroutines_shown))) {
    const Sighting& member = *group.front();
    finding.cite(member, member.activity->site(),
                 fmt::format("{} {} {}", who(group), agree(group.size(), "is", "are"), describe(member.doing())));
    finding.blame(member.site());
    finding.account_for(group);
  }
  return finding;
}

bool can_wake_by_itself(const Sighting& goroutine) {
  return goroutine.doing() == Doing::running || goroutine.doing() == Doing::sleeping || goroutine.activity->is_io();
}

// The runtime has found that nothing can run, or a test has timed out with nothing of its own running.
bool report_all_blocked(const Moment& moment, Findings& findings) {
  const GoCrash* crash = moment.facts.process().go_crash;
  if (crash == nullptr || !moment.now.dump->has_stalled) return false;
  const bool is_test = crash->ending == GoEnding::test_timeout;
  const Sightings blocked = those(moment.now.threads, [](const Sighting& goroutine) {
    return goroutine.activity->caller && goroutine.doing() != Doing::idle;
  });
  // A `select` may have a timer among its cases.
  const auto may_go_on = [](const Sighting& goroutine) {
    return can_wake_by_itself(goroutine) || goroutine.doing() == Doing::selecting;
  };
  if (blocked.empty() || (is_test && !those(blocked, may_go_on).empty())) return false;
  // One that waits for a group is the last to blame, and one that waits for a lock the one before.
  auto groups = group_by(blocked, [](const Sighting& goroutine) { return goroutine.site(); });
  std::ranges::stable_sort(groups, {}, [](const Sightings& group) {
    return std::pair(group.front()->doing() == Doing::awaiting_group, group.front()->activity->is_at_rest());
  });
  Finding& finding =
      add_standstill(groups, {Severity::critical, is_test ? Confidence::medium : Confidence::high}, findings);
  const Sighting& first = *groups.front().front();
  finding.title = fmt::format("every goroutine is blocked: {} is {}", method_of(first.site()), describe(first.doing()));
  if (groups.size() > 1)
    finding.title +=
        fmt::format(", and {} is {}", method_of(groups[1].front()->site()), describe(groups[1].front()->doing()));
  finding.explanation = is_test ? "The test timed out with none of its goroutines running, sleeping or in I/O."
                                : "The runtime found none that could ever run again, and ended the process.";
  finding.cite(crash->quote, "it ended here");
  finding.remedy =
      first.doing() == Doing::awaiting_group
          ? "Some path ends without `Done`. Call it with `defer`, once for each `Add`."
      : first.doing() == Doing::locking
          ? "Some path keeps the lock, or takes it twice. Unlock with `defer`."
          : "Give each send a receiver, and close a channel that is ranged over when its last value is sent.";
  return true;
}

// An object's loops are each stuck in a send, to each other or to themselves, and nothing of it is left to receive.
void report_stuck_senders(const Moment& moment, Findings& findings) {
  const Sightings senders = those(moment.now.threads, [&](const Sighting& goroutine) {
    return goroutine.doing() == Doing::sending && goroutine.activity->application &&
           goroutine.stall().lasts(stall_seconds) && !moment.now.waits.ends_in_cycle(goroutine);
  });
  for (const Sightings& nearby :
       group_by(senders, [](const Sighting& goroutine) { return goroutine.site()->go_package(); })) {
    std::vector<Sightings> loops;
    Sightings callers;
    for (Sightings& family : group_by(nearby, [](const Sighting& goroutine) { return goroutine.family; })) {
      const bool is_loop = !family.front()->has(Mark::request) && family.size() <= most_goroutines_shown &&
                           *find_in(moment.now.family_sizes, family.front()->family) == family.size();
      is_loop ? loops.push_back(std::move(family)) : void(callers.insert(callers.end(), family.begin(), family.end()));
    }
    // A generator that nobody asks for its next value is stuck in a send too, by design.
    if (loops.empty() || callers.size() < 3) continue;
    TextMap<bool> loop_types;
    for (const Sightings& loop : loops) loop_types[loop.front()->site()->class_name()] = true;
    const auto is_of_loops = [&](const Sighting& goroutine) {
      return goroutine.site() != nullptr && loop_types.contains(goroutine.site()->class_name());
    };
    const auto could_receive = [&](const Sighting& goroutine) {
      return goroutine.activity->application && can_wake_by_itself(goroutine) &&
             goroutine.site()->go_package() == nearby.front()->site()->go_package() && is_of_loops(goroutine);
    };
    if (those(callers, is_of_loops).empty() || !those(moment.now.threads, could_receive).empty()) continue;
    Finding& finding = add_standstill(loops, {Severity::critical, Confidence::medium}, findings);
    const Sighting& first = *loops.front().front();
    finding.title =
        loops.size() == 1
            ? fmt::format("{} is stuck sending on a channel, so it receives nothing", method_of(first.site()))
            : fmt::format("{} and {} are each stuck sending on a channel, most likely to each other",
                          method_of(first.site()), method_of(loops[1].front()->site()));
    finding.explanation =
        fmt::format("Nothing has moved {}. A dump does not show who reads a channel, so this is inferred.",
                    for_how_long(first.stall()));
    finding.cite(typical(callers), typical(callers).activity->site(), "the others wait here");
    finding.effects.push_back(fmt::format("{} are queued behind", who(callers)));
    finding.remedy =
        "A loop must not block in a send to itself, or to one that sends to it. Send in a `select` that also receives. "
        "Restart to recover.";
    finding.account_for(callers);
  }
}

// Callers of an object wait on its condition, and so does the only loop that could signal them.
void report_lost_signals(const Moment& moment, Findings& findings) {
  const Sightings waiters = those(moment.now.threads, [](const Sighting& goroutine) {
    return goroutine.doing() == Doing::awaiting_signal && goroutine.activity->application &&
           goroutine.stall().lasts(stall_seconds);
  });
  for (const Sightings& of_type :
       group_by(waiters, [](const Sighting& goroutine) { return goroutine.site()->class_name(); })) {
    const Sightings requests = those(of_type, [](const Sighting& goroutine) {
      return goroutine.has(Mark::request) && goroutine.stall().is_proven &&
             has_word(goroutine.site()->method(), "put push add send write submit enqueue publish");
    });
    const Sightings loops = those(of_type, [](const Sighting& goroutine) { return !goroutine.has(Mark::request); });
    if (requests.size() < 3 || loops.empty() || loops.front()->site()->function == requests.front()->site()->function)
      continue;
    Finding& finding = add_standstill({requests, loops}, {Severity::critical, Confidence::medium}, findings);
    finding.title = fmt::format("{} and {} both wait for a signal that only the other would give",
                                method_of(requests.front()->site()), method_of(loops.front()->site()));
    finding.explanation =
        fmt::format("Nothing has moved {}. One side waits for room and the other for work, so a signal was lost.",
                    for_how_long(requests.front()->stall()));
    finding.remedy =
        "Call `Broadcast` after every change of the state, and check the condition in a loop around `Wait`. Restart to "
        "recover.";
  }
}

void report_awaited_senders(const Sightings& waiters, const Sightings& senders, Findings& findings) {
  const Sighting& waiter = *waiters.front();
  Finding& finding = add_standstill({waiters, senders}, {Severity::warning, Confidence::medium}, findings);
  finding.title = fmt::format("{} waits for its goroutines to end, while they wait{} for a receiver",
                              method_of(waiter.site()), in_site(*senders.front()));
  finding.explanation =
      fmt::format("Nothing has moved {}, and no other goroutine is busy in that code.", for_how_long(waiter.stall()));
  finding.remedy =
      "Receive while they run: wait in a goroutine of its own that then closes the channel. Or give the channel room "
      "for every result.";
}

void report_abandoned_group(const Sightings& waiters, const Moment& moment, Findings& findings) {
  const Sighting& waiter = *waiters.front();
  const bool matters = waiter.has(Mark::request) || waiter.goroutine->is_leaked || waiters.size() > 1 ||
                       !moment.now.waits.behind(waiter).empty();
  Finding& finding =
      add_standstill({waiters}, matters ? Judgement{Severity::warning, Confidence::medium} : Judgement{}, findings);
  finding.title = fmt::format("{} {}{} for a `WaitGroup` that no goroutine is left to finish", who(waiters),
                              agree(waiters.size(), "waits", "wait"), in_site(waiter));
  finding.explanation = fmt::format("Nothing has moved {}, and none of the goroutines that this code starts is alive.",
                                    for_how_long(waiter.stall()));
  finding.remedy = "Some path ends without `Done`. Call it with `defer`, once for each `Add`.";
}

// Those that should call `Done` have all ended, or are all stuck sending their results.
void report_stuck_groups(const Moment& moment, Findings& findings) {
  const Sightings waiters = those(moment.now.threads, [&](const Sighting& goroutine) {
    return goroutine.doing() == Doing::awaiting_group && goroutine.activity->application &&
           goroutine.stall().lasts(stall_seconds) && !moment.now.waits.ends_in_cycle(goroutine);
  });
  constexpr size_t most_places = 32;
  const std::vector<Sightings> starved = starved_pools_in(moment.now, stall_seconds);
  const auto places = group_by(waiters, [](const Sighting& goroutine) { return goroutine.site(); });
  for (const Sightings& group : std::span(places).first(std::min(places.size(), most_places))) {
    const Sighting& waiter = *group.front();
    if (std::ranges::any_of(starved, [&](const Sightings& pool) { return pool.front()->site() == waiter.site(); }))
      continue;
    const Sightings children = those(moment.now.threads, [&](const Sighting& other) {
      return other.site() != waiter.site() && other.name() != "http.(*connReader).backgroundRead" &&
             may_be_child(other, waiter);
    });
    // `main` may wait on a group for the signal to stop.
    if (children.empty() && waiter.thread->id != 1U) report_abandoned_group(group, moment, findings);
    const auto is_stuck_sender = [](const Sighting* child) {
      return child->doing() == Doing::sending && child->stall().lasts(stall_seconds);
    };
    if (children.empty() || !std::ranges::all_of(children, is_stuck_sender)) continue;
    const auto could_receive = [&](const Sighting& other) {
      return other.activity->application && (can_wake_by_itself(other) || other.doing() == Doing::locking) &&
             other.site()->go_package() == waiter.site()->go_package() &&
             (!other.has(Mark::request) || other.site()->class_name() == waiter.site()->class_name());
    };
    if (those(moment.now.threads, could_receive).empty()) report_awaited_senders(group, children, findings);
  }
}

}  // namespace

void check_go_deadlock(const Moment& moment, Findings& findings) {
  for (const CycleGroup& group : group_cycles(moment.now, false)) report_go_cycle(group, moment, findings);
  if (std::ranges::none_of(findings, &Finding::is_alarm) && report_all_blocked(moment, findings)) return;
  report_stuck_senders(moment, findings);
  report_stuck_groups(moment, findings);
  report_lost_signals(moment, findings);
}

}  // namespace culprit
