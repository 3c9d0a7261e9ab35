#include <fmt/core.h>

#include "analysis/wait_edges.h"
#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

bool waits_for_subtask(const Sighting& worker) {
  // A request thread hands work to other pools. The future of another pool's periodic task is awaited for ever, by
  // design.
  const auto is_scheduled = [](const Frame* frame) { return frame->class_name().ends_with("$ScheduledFutureTask"); };
  const bool is_periodic = worker.thread->wait &&
                           contains(worker.thread->wait->class_name.view(), "ScheduledFutureTask") &&
                           std::ranges::none_of(worker.thread->frames(), is_scheduled);
  if (worker.has(Mark::request) || is_periodic || worker.has(Mark::client_call)) return false;
  return worker.doing() == Doing::awaiting_future || worker.doing() == Doing::awaiting_latch;
}

// Nothing but a pool's thread can complete a `FutureTask`. Any code can complete the other kinds.
bool awaits_future_task(const Sighting& worker) {
  const Frame* call = worker.frame(worker.activity->call);
  return call != nullptr && call->class_name().ends_with(".FutureTask");
}

// Workers that all wait on one latch or future wait for a signal to start or stop, not for subtasks of their own.
bool share_one_signal(const Sightings& workers) {
  const auto lock = workers.front()->awaited_lock();
  return lock && workers.size() > 1 &&
         std::ranges::count(workers, lock, &Sighting::awaited_lock) == std::ssize(workers);
}

// The tasks in progress elsewhere that the workers could be waiting for. After a long stall, a task that was not
// already running at its start only counts if its pool has been too busy to reach ours.
size_t count_possible_subtasks(const Sightings& workers, const Sightings& in_tasks, const Stall& stall) {
  const Sighting& waiter = *workers.front();
  const std::string_view package = waiter.site() != nullptr ? before_last(waiter.site()->class_name(), '.') : "";
  HashMap<Symbol, bool> is_saturated;
  size_t count = 0;
  for (const Sighting* thread : in_tasks) {
    if (thread->pool == waiter.pool || !could_complete_future(*thread, waiter)) continue;
    if (!stall.lasts(stall_seconds)) return workers.size();
    const auto [saturated, is_new] = is_saturated.try_emplace(thread->pool);
    if (is_new) {
      saturated->second = std::ranges::none_of(thread->snapshot->pool_of(*thread),
                                               [](const Sighting* peer) { return peer->doing() == Doing::idle; });
    }
    const Frame* entry = thread->frame(thread->activity->entry);
    if (saturated->second && entry != nullptr && entry->class_name().starts_with(package)) return workers.size();
    const Sighting* before = thread->previous;
    count += before != nullptr && before->function(before->activity->entry) == thread->function(thread->activity->entry)
                 ? 1
                 : 0;
  }
  return count;
}

// Without CPU counters, only the address of the future shows that a worker still waits for the same one.
bool awaits_same_futures(const Sightings& workers) {
  return std::ranges::all_of(workers, [](const Sighting* worker) {
    return worker->previous != nullptr && worker->awaited_lock() &&
           worker->awaited_lock() == worker->previous->awaited_lock();
  });
}

std::optional<Judgement> judge_starvation(const Sightings& workers, const Sightings& in_tasks) {
  const Sighting& first = *workers.front();
  const Stall stall = common_stall(workers);
  const bool is_frozen = stall.lasts(1) && (stall.is_proven || awaits_same_futures(workers));
  const bool is_sure_kind = awaits_future_task(first);
  if (!is_sure_kind && (workers.size() < 2 || share_one_signal(workers))) return std::nullopt;
  if (count_possible_subtasks(workers, in_tasks, is_frozen ? stall : Stall{}) >= workers.size()) return std::nullopt;
  if (is_frozen && (is_sure_kind || stall.lasts(stall_seconds))) {
    return Judgement{Severity::critical, is_sure_kind ? Confidence::high : Confidence::medium};
  }
  // Workers with a timeout give up and take the next task, which starves in turn.
  const bool was_waiting_before = std::ranges::all_of(workers, [](const Sighting* worker) {
    return worker->previous == nullptr || waits_for_subtask(*worker->previous);
  });
  if (is_sure_kind && was_waiting_before && workers.size() > 1) return Judgement{Severity::warning, Confidence::medium};
  if (first.previous != nullptr) return std::nullopt;
  return Judgement{is_sure_kind ? Severity::warning : Severity::info, Confidence::low};
}

void report_starvation(const Sightings& workers, Judgement judgement, const Moment& moment, Findings& findings) {
  const Sighting& worker = typical(workers);
  const Stall stall = common_stall(workers);
  Finding& finding = findings.emplace_back();
  finding.judgement = judgement;
  finding.subject = worker.pool.str();
  finding.title =
      workers.size() == 1
          ? fmt::format("{}, the only worker of its pool, waits{} for a task that is queued behind it", name_of(worker),
                        in_site(worker))
          : fmt::format("{} wait{} for tasks that are queued on their own pool", census(workers), in_site(worker));
  finding.explanation =
      fmt::format("No worker is free to run the awaited tasks, and no other pool is running them.{}",
                  stall.dumps > 1 ? fmt::format(" None of the workers has moved {}.", for_how_long(stall)) : "");
  finding.remedy =
      "Submit the subtasks to a separate pool, or compose them (`thenCombine`, `allOf`) instead of blocking. "
      "A larger pool only raises the load at which it locks up.";
  cite_call_and_site(finding, worker, std::string(describe(worker.doing())), "the task that blocks its worker");
  finding.blame(worker.site());
  finding.blame(CulpritKind::thread, name_pattern(workers));
  finding.account_for(workers);
  if (!awaits_future_task(worker))
    finding.notes.emplace_back("a dump does not show queues; something outside any pool could also end these waits");
  if (judgement.severity != Severity::critical)
    finding.gaps.push_back({"Do the workers stay where they are?", dump_series_command(moment.facts)});
}

// Taking from a queue wakes a producer. Those of a ring buffer poll, so there the sign is that it has no consumer.
bool is_never_emptied(const Sightings& producers, const Moment& moment) {
  if (!producers.front()->has(Mark::fills_ring))
    return std::ranges::all_of(producers, [](const Sighting* thread) {
      return thread->stall().is_proven && thread->stall().lasts(stall_seconds);
    });
  const auto was_there = [](const Sighting* thread) {
    return thread->previous != nullptr && thread->previous->has(Mark::fills_ring);
  };
  const auto has_consumer = [](const Snapshot* snapshot) {
    return std::ranges::any_of(snapshot->threads,
                               [](const Sighting* thread) { return thread->has(Mark::drains_ring); });
  };
  return moment.can_show_stall() && std::ranges::all_of(producers, was_there) &&
         std::ranges::none_of(moment.recent(), has_consumer);
}

void report_full_queue(const Sightings& producers, const Moment& moment, Findings& findings) {
  const Sighting& producer = typical(producers);
  Finding& finding = findings.emplace_back();
  finding.judgement = {Severity::warning, Confidence::medium};
  finding.subject = producer.site()->text();
  finding.title = fmt::format("{} wait{} on a full queue that nothing empties", census(producers), in_site(producer));
  finding.explanation = producer.has(Mark::fills_ring)
                            ? "No thread runs a consumer of a ring buffer. An exception in a handler ends its thread, "
                              "unless it has an `ExceptionHandler`."
                            : fmt::format("None of them has moved {}, so its consumer is stuck or has died.",
                                          for_how_long(common_stall(producers)));
  finding.remedy =
      "Look in the log for an exception that has ended the consumer, and let it survive those. Give producers a "
      "timeout.";
  finding.remedy_as_effect = "Give producers a timeout, so that a stuck consumer does not stop them all.";
  cite_call_and_site(finding, producer, std::string(describe(producer.doing())), "called from here");
  finding.root_culprit = Culprit{CulpritKind::frame, producer.site()->text()};
  finding.account_for(producers);
  // A queue is usually private to a class, so its consumer has a frame there.
  const std::string_view owner = outer_class(*producer.frame(producer.activity->caller));
  finding.depend_on(those(moment.now.threads, [&](const Sighting& thread) {
    return thread.doing() != Doing::putting && !thread.activity->is_at_rest() &&
           std::ranges::any_of(thread.thread->frames(),
                               [&](const Frame* frame) { return outer_class(*frame) == owner; });
  }));
}

void report_full_queues(const Moment& moment, Findings& findings) {
  const Sightings producers = those(moment.now.threads, [&](const Sighting& thread) {
    return thread.doing() == Doing::putting && thread.activity->caller &&
           moment.now.waits.edge_of(thread).holder == nullptr;
  });
  // Back-pressure is there to hold up the stages of a pipeline, but not requests.
  const auto is_request = [](const Sighting* thread) { return thread->has(Mark::request); };
  for (const Sightings& queue : group_by(producers, [](const Sighting& thread) {
         return std::pair(thread.awaited_lock().value_or(LockId{}), thread.has(Mark::fills_ring));
       })) {
    if (std::ranges::count_if(queue, is_request) > 1 && is_never_emptied(queue, moment))
      report_full_queue(queue, moment, findings);
  }
}

}  // namespace

void check_pool_starvation(const Moment& moment, Findings& findings) {
  report_full_queues(moment, findings);
  const Sightings in_tasks = those(moment.now.threads, [](const Sighting& thread) {
    return !thread.activity->is_at_rest() && thread.doing() != Doing::awaiting_future && !thread.has(Mark::request) &&
           thread.has(Mark::worker | Mark::future_task | Mark::async_task);
  });
  const auto is_starved = [&](const Sighting* worker) {
    return waits_for_subtask(*worker) && moment.now.waits.edge_of(*worker).holder == nullptr;
  };
  // The pools of one family that wait at the same place share their fate, so only the first is examined.
  HashSet<std::pair<Symbol, const Frame*>> examined;
  for (const auto& [name, workers] : moment.now.pools) {
    if (!std::ranges::all_of(workers, is_starved) ||
        !examined.emplace(workers.front()->family, workers.front()->site()).second)
      continue;
    if (const auto judgement = judge_starvation(workers, in_tasks))
      report_starvation(workers, *judgement, moment, findings);
  }
}

}  // namespace culprit
