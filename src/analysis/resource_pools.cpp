#include "analysis/resource_pools.h"

#include "analysis/wait_edges.h"
#include "base/scan.h"

namespace culprit {
namespace {

bool is_named_like_a_pool(const Sighting& thread) {
  if (thread.doing() == Doing::borrowing) return true;
  const std::string_view name = thread.site()->short_name();
  return has_word(name, name_hints().borrows) && !has_word(name, name_hints().works);
}

// In the middle of some job, waiting on a queue, semaphore or condition.
bool may_be_borrowing(const Sighting& thread) {
  if (thread.doing() == Doing::borrowing || thread.goroutine != nullptr) return thread.doing() == Doing::borrowing;
  const bool has_job = thread.activity->application &&
                       (thread.activity->application != thread.activity->entry || thread.has(Mark::request));
  const bool is_permit = thread.doing() == Doing::awaiting_permit && thread.activity->application;
  return is_permit || (has_job && (thread.doing() == Doing::taking || thread.doing() == Doing::awaiting_signal));
}

// Consumers of a work queue look like borrowers, except that their task never ends and has one path to the queue.
bool are_borrowers(const Sightings& waiters) {
  const Sighting& first = *waiters.front();
  if (is_named_like_a_pool(first)) return true;
  if (first.doing() == Doing::awaiting_permit)
    return first.has(Mark::worker | Mark::request) || first.thread->is_virtual;
  if (first.doing() != Doing::taking) return false;
  const auto pool = first.snapshot->pool_of(first);
  if (first.has(Mark::request) || pool.empty() || 2 * waiters.size() <= pool.size()) return first.has(Mark::request);
  return std::ranges::any_of(waiters, [&](const Sighting* waiter) {
    const bool was_idle = waiter->previous != nullptr && waiter->previous->doing() == Doing::idle &&
                          !waiter->previous->activity->application;
    return was_idle || waiter->function(borrower_depth(*waiter)) != first.function(borrower_depth(first));
  });
}

Sightings find_holders(const Sightings& borrowers, const Snapshot& snapshot) {
  const Sighting& first = *borrowers.front();
  const Symbol borrow_function = first.function(borrow_depth(first));
  const std::string_view pool_class = outer_class(*first.frame(borrow_depth(first)));
  HashSet<Symbol> callers;
  HashSet<Symbol> families;
  for (const Sighting* borrower : borrowers) {
    callers.insert(borrower->function(borrower_depth(*borrower)));
    families.insert(borrower->family);
  }
  const HashSet<const Sighting*> waiting(borrowers.begin(), borrowers.end());
  const Sightings busy = those(snapshot.threads, [&](const Sighting& thread) {
    return !waiting.contains(&thread) && thread.doing() != Doing::idle && thread.doing() != Doing::unknown;
  });
  const bool lends_connections = first.doing() == Doing::borrowing && !first.has(Mark::client_call);
  HashMap<const Stack*, bool> uses_pool;
  Sightings users = those(busy, [&](const Sighting& thread) {
    const auto [entry, is_new] = uses_pool.try_emplace(&thread.thread->stack());
    if (!is_new) return entry->second;
    const auto is_near_pool = [&](const Frame* frame) {
      return callers.contains(frame->function) || outer_class(*frame) == pool_class;
    };
    const bool is_arriving = thread.doing() == Doing::running && thread.depth_of(borrow_function);
    entry->second = !is_arriving && ((lends_connections && thread.has(Mark::connection)) ||
                                     std::ranges::any_of(thread.thread->frames(), is_near_pool));
    return entry->second;
  });
  // All requests of a Go server are of one family.
  if (!users.empty() || first.goroutine != nullptr) return users;
  return those(busy, [&](const Sighting& thread) {
    return families.contains(thread.family) && !thread.depth_of(borrow_function);
  });
}

// Further out in their stack is a method in which others are still waiting to borrow.
Sightings find_nested(const Sightings& borrowers) {
  HashMap<Symbol, const Frame*> borrow_lines;
  for (const Sighting* borrower : borrowers)
    borrow_lines.emplace(borrower->function(borrower_depth(*borrower)), borrower->frame(borrower_depth(*borrower)));
  return those(borrowers, [&](const Sighting& borrower) {
    const auto outer = std::span(borrower.thread->frames()).subspan(borrower_depth(borrower).value_or(0) + 1);
    return std::ranges::any_of(outer, [&](const Frame* frame) {
      const auto* first_borrow = find_in(borrow_lines, frame->function);
      return first_borrow != nullptr && frame->line >= (*first_borrow)->line;
    });
  });
}

}  // namespace

std::optional<Depth> borrow_depth(const Sighting& borrower) {
  return borrower.doing() == Doing::borrowing ? borrower.activity->call : borrower.activity->application;
}

std::optional<Depth> borrower_depth(const Sighting& borrower) {
  const Activity& activity = *borrower.activity;
  if (borrower.doing() == Doing::borrowing || !activity.application || activity.application == activity.entry)
    return activity.site();
  // The first frame outside the class of the pool.
  const auto& frames = borrower.thread->frames();
  Depth depth = *activity.application;
  while (depth < activity.entry && outer_class(*frames[depth]) == outer_class(*borrower.site())) ++depth;
  return depth;
}

std::vector<EmptyPool> empty_pools_of(const Snapshot& snapshot) {
  // A library's pool is known by its frame. A home-made one must also be one object that they all wait on.
  const auto pool_identity = [](const Sighting& thread) {
    const auto lock = thread.doing() == Doing::borrowing ? std::nullopt : thread.awaited_lock();
    return std::pair(thread.function(borrow_depth(thread)), lock.value_or(LockId{}));
  };
  std::vector<EmptyPool> pools;
  for (Sightings& waiters : group_by(those(snapshot.threads, may_be_borrowing), pool_identity)) {
    constexpr size_t most_pools = 16;
    if (waiters.size() < 2 || pools.size() == most_pools) break;
    if (!are_borrowers(waiters)) continue;
    const Sighting& first = *waiters.front();
    Sightings holders = find_holders(waiters, snapshot);
    Sightings nested = find_nested(waiters);
    pools.push_back({first.function(borrow_depth(first)), std::move(waiters), std::move(holders), std::move(nested),
                     is_named_like_a_pool(first)});
  }
  return pools;
}

}  // namespace culprit
