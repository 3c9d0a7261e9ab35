#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/cycles.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

constexpr size_t most_threads_shown = 4;

std::string describe_wait(const Sighting& thread, const WaitEdge& edge) {
  const std::string waiter = name_of(thread);
  const std::string holder = name_of(*edge.holder);
  switch (edge.because) {
    case Because::is_joined:
      return fmt::format("{} waits for a thread to end, most likely {}", waiter, holder);
    case Because::runs_task:
      return fmt::format("{} waits for a task, most likely the one that {} runs", waiter, holder);
    case Because::feeds_queue:
      return fmt::format("{} is {}, most likely for {} to act", waiter, describe(thread.doing()), holder);
    case Because::loads_value:
      return fmt::format("{} waits for a cache's value, most likely the one that {} loads", waiter, holder);
    case Because::holds_read_lock:
      return fmt::format("{} waits for {}, most likely read-locked by {}", waiter, awaited_lock_phrase(thread), holder);
    case Because::is_in_section:
      return fmt::format("{} waits for {}, most likely held by {}", waiter, awaited_lock_phrase(thread), holder);
    default:
      return fmt::format("{} wants {} held by {}", waiter, awaited_lock_phrase(thread), holder);
  }
}

bool is_of_loaders(const WaitCycle& cycle) {
  return std::ranges::all_of(cycle.threads, [](const Sighting* thread) {
    return thread->snapshot->waits.edge_of(*thread).because == Because::loads_value;
  });
}

std::string deadlock_title(const WaitCycle& cycle, const Sighting* waits_for_work) {
  std::vector<std::string> names;
  std::vector<std::string> sites;
  for (const Sighting* thread : cycle.threads) {
    names.push_back(name_of(*thread));
    const std::string site = method_of(thread->site());
    const bool has_room = sites.size() < most_threads_shown;
    if (thread->site() != nullptr && has_room && std::ranges::count(sites, site) == 0) sites.push_back(site);
  }
  if (waits_for_work != nullptr) {
    const Sighting& awaited = *waits_for_work->snapshot->waits.edge_of(*waits_for_work).holder;
    return fmt::format("{} holds a lock while it waits{} for {}, which needs that lock{}", name_of(*waits_for_work),
                       in_site(*waits_for_work), name_of(awaited), in_site(awaited));
  }
  const std::string where = sites.empty() ? "" : ", in " + listed(sites);
  if (is_of_loaders(cycle))
    return fmt::format("{} each load a cache's value that the other needs{}", listed(names), where);
  if (names.size() == 2) return fmt::format("{} each hold the lock that the other needs{}", listed(names), where);
  return fmt::format("{} each hold a lock that the next one needs{}", listed(names), where);
}

std::string deadlock_remedy(const WaitCycle& cycle, const Sighting* waits_for_work) {
  if (is_of_loaders(cycle)) return "Let no loader ask a cache whose own loader may ask it back. Restart to recover.";
  if (waits_for_work != nullptr && waits_for_work->has(Mark::shutdown)) {
    return "Do not call `System.exit` from a shutdown hook, or while holding a lock that a hook needs. Only `kill -9` "
           "ends this process.";
  }
  if (waits_for_work != nullptr) {
    return fmt::format("Release the lock before waiting{}, and give the wait a timeout. Restart to recover.",
                       in_site(*waits_for_work));
  }
  const auto is_same_code = [&](const Sighting* thread) { return thread->site() == cycle.threads.front()->site(); };
  const bool is_one_site = cycle.threads.front()->site() != nullptr && std::ranges::all_of(cycle.threads, is_same_code);
  return is_one_site
             ? fmt::format(
                   "{} takes the locks in the order of its arguments. Order them by a fixed key, such as an "
                   "id, before taking either. Restart to recover.",
                   method_of(cycle.threads.front()->site()))
             : "Take these locks in the same order on every path, or release the first before taking the second. "
               "Restart to recover.";
}

void report_cycle(const CycleGroup& group, Judgement judgement, const Moment& moment, Findings& findings) {
  const WaitCycle& cycle = *group.cycle;
  const WaitGraph& waits = moment.now.waits;
  const auto work_wait = std::ranges::find_if(cycle.threads, [&](const Sighting* thread) {
    const Because because = waits.edge_of(*thread).because;
    return because == Because::is_joined || because == Because::runs_task || because == Because::feeds_queue;
  });
  const Sighting* waits_for_work = work_wait != cycle.threads.end() ? *work_wait : nullptr;
  Finding& finding = findings.emplace_back(start_cycle_finding(group, judgement, moment));
  finding.title = deadlock_title(cycle, waits_for_work);
  finding.explanation += std::ranges::any_of(cycle.threads, &Sighting::has_timeout)
                             ? "One of the waits has a timeout, which will break the cycle."
                             : "None of these threads can go on until another of them does.";
  finding.remedy = deadlock_remedy(cycle, waits_for_work);
  const auto shown = std::span(cycle.threads).first(std::min(cycle.threads.size(), most_threads_shown));
  for (const Sighting* thread : shown) {
    finding.cite(*thread, thread->activity->site(), describe_wait(*thread, waits.edge_of(*thread)));
    finding.blame(thread->site());
  }
  for (const Sighting* thread : shown) finding.blame(thread->frame(thread->activity->caller));
  for (const Sighting* thread : shown) finding.blame(CulpritKind::thread, thread->name());
  if (!cycle.is_certain)
    finding.notes.emplace_back("no dump records the waits marked \"most likely\"; they are inferred from the stacks");
}

// A thread that holds a read lock and asks for the write lock waits for itself. No dump shows the readers, so the sign
// is a writer that waits for long while no other thread is anywhere near the lock.
void report_lone_writers(const Moment& moment, Findings& findings) {
  const Sightings stuck = those(moment.now.threads, [&](const Sighting& thread) {
    return thread.doing() == Doing::locking && !thread.has_timeout() && thread.awaited_lock() &&
           contains_any(awaited_lock_name(thread), {"ReadWriteLock", "StampedLock"}) &&
           moment.now.waits.edge_of(thread).holder == nullptr && thread.stall().lasts(stall_seconds);
  });
  for (const Sightings& queue : group_by(stuck, [](const Sighting& thread) { return *thread.awaited_lock(); })) {
    const auto writer = std::ranges::find_if(queue, [](const Sighting* thread) {
      return std::ranges::any_of(thread->thread->frames(), [](const Frame* frame) {
        return contains_any(frame->short_name(), {"$WriteLock.lock", "StampedLock.writeLock"});
      });
    });
    if (writer == queue.end()) continue;
    const Sighting& thread = **writer;
    Finding& finding = findings.emplace_back();
    finding.judgement = {queue.size() > 1 ? Severity::critical : Severity::warning, Confidence::medium};
    finding.subject = thread.function(thread.activity->site()).str();
    finding.title =
        fmt::format("{} waits{} for a write lock that no reader is going to release", name_of(thread), in_site(thread));
    finding.explanation = fmt::format(
        "It has not moved {}, and no other thread is in the code that the lock guards. Either it holds the read lock "
        "itself, which cannot be upgraded, or some reader never unlocked.",
        for_how_long(thread.stall()));
    finding.remedy = "Release the read lock before taking the write lock, and unlock in `finally`. Restart to recover.";
    cite_call_and_site(finding, thread, name_of(thread) + " waits for all readers to leave",
                       "asks for the write lock here");
    finding.blame(thread.site());
    finding.account_for(queue);
    const Sightings others = those(queue, [&](const Sighting& other) { return &other != &thread; });
    if (!others.empty())
      finding.effects.push_back(
          fmt::format("{} {} queued behind it", census(others), agree(others.size(), "is", "are")));
  }
}

}  // namespace

void check_deadlock(const Moment& moment, Findings& findings) {
  for (const CycleGroup& group : group_cycles(moment.now, false)) {
    if (const auto judgement = judge_cycle(*group.cycle, moment)) report_cycle(group, *judgement, moment, findings);
  }
  report_lone_writers(moment, findings);
}

}  // namespace culprit
