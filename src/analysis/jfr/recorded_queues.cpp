#include "analysis/jfr/recorded_queues.h"

#include "analysis/jfr/busy_threads.h"

namespace culprit {
namespace {

bool may_be_for_lock(const TimedEvent& wait) {
  if (wait.kind != EventKind::park) return wait.kind == EventKind::monitor_entry;
  return wait.subject.view().starts_with("java.util.concurrent.locks.") &&
         !wait.subject.view().ends_with("ConditionObject");
}

// A monitor is entered in the top frame. Any other lock is asked for by the nearest caller outside the JDK.
std::optional<Depth> depth_of_asking(const TimedEvent& wait, Activities& activities) {
  if (wait.stack->frames.empty() || doing_in(wait.kind, *wait.stack, activities) != Doing::locking) return std::nullopt;
  const Activity& activity = activities.of(*wait.stack, ThreadState::waiting, std::nullopt);
  return wait.kind == EventKind::monitor_entry ? 0 : activity.caller;
}

std::optional<Depth> depth_of_taking(const Stack& stack, const Frame& asking) {
  if (const auto same = depth_in(stack, asking.function)) return same;
  const auto sibling = std::ranges::find(stack.frames, asking.class_name(), &Frame::class_name);
  return sibling == stack.frames.end() ? std::nullopt : depth_in(stack, (*sibling)->function);
}

// The waits at one place, which may have been made under the lock.
struct Releases {
  std::vector<const TimedEvent*> waits;
  double seconds = 0;
  bool is_named = false;
};

// Null unless a waiter that was queued by then got the lock just after this wait ended.
const TimedEvent* next_in_line(const TimedEvent& wait, const std::vector<const TimedEvent*>& by_end) {
  constexpr double handover_seconds = 0.02;
  constexpr int most_tried = 64;
  auto next = std::ranges::lower_bound(by_end, wait.end(), {}, &TimedEvent::end);
  for (int tried = 0; tried < most_tried && next != by_end.end() && (*next)->end() <= wait.end() + handover_seconds;
       ++tried, ++next) {
    const bool names_other = (*next)->partner.id != 0 && (*next)->partner.id != wait.thread.id;
    if (!names_other && (*next)->time < wait.end()) return *next;
  }
  return nullptr;
}

// The holder's own waits end just before a waiter gets the lock. Not all of them do, since it can take the lock again
// at once, so fewer are needed where its stack passes through the lock's class.
std::optional<RecordedHolder> waiting_holder(const RecordedQueue& queue, const RecordingFacts& recording) {
  std::vector<const TimedEvent*> by_end = queue.waits;
  std::ranges::stable_sort(by_end, {}, &TimedEvent::end);
  const HashSet<const TimedEvent*> queued(by_end.begin(), by_end.end());
  const auto is_other_wait = [&](const TimedEvent& wait) {
    // `Object.wait` gives the monitor up.
    return wait.kind != EventKind::pin && wait.kind != EventKind::monitor_wait && !queued.contains(&wait) &&
           !wait.stack->frames.empty() && wait.end() > queue.waits.front()->time && wait.time < by_end.back()->end();
  };
  Groups<const Stack*, Releases> by_stack;
  for (const TimedEvent* wait : recording.rows(&RecordingPart::waits, is_other_wait)) {
    Releases& releases = by_stack[wait->stack];
    releases.waits.push_back(wait);
    releases.seconds += wait->seconds;
    const TimedEvent* next = next_in_line(*wait, by_end);
    releases.is_named |= next != nullptr && next->partner.id != 0;
  }
  Groups<std::pair<const Frame*, const Frame*>, Releases> by_call;
  for (const auto& [stack, releases] : by_stack) {
    const auto taking = depth_of_taking(*stack, *queue.frame());
    if (!taking && !releases.is_named) continue;
    Releases& all = by_call[{stack->frames.front(), taking ? stack->frames[*taking] : stack->frames.back()}];
    std::ranges::copy(releases.waits, std::back_inserter(all.waits));
    all.seconds += releases.seconds;
    all.is_named |= releases.is_named;
  }
  const double queued_seconds = queue.crowding.seconds_with(1);
  const Releases* best = nullptr;
  std::pair<bool, double> best_weight;
  for (const auto& [call, releases] : by_call) {
    const bool is_in_class = depth_of_taking(*releases.waits.front()->stack, *queue.frame()).has_value();
    const std::pair weight(is_in_class, releases.seconds);
    if (releases.seconds < queued_seconds / 3 || weight <= best_weight) continue;
    const auto handovers = std::ranges::count_if(
        releases.waits, [&](const TimedEvent* wait) { return next_in_line(*wait, by_end) != nullptr; });
    const bool hands_over = (is_in_class ? 10 : 2) * handovers >= std::ssize(releases.waits);
    // Only one thread holds a lock, so waits that overlap are outside it.
    if (!hands_over || releases.seconds > 1.2 * Crowding(releases.waits, recording).seconds_with(1)) continue;
    best = &releases;
    best_weight = weight;
  }
  if (best == nullptr) return std::nullopt;
  const TimedEvent& wait = *std::ranges::max(best->waits, {}, &TimedEvent::seconds);
  return RecordedHolder{wait.thread,   wait.time,    wait.stack,
                        wait.kind,     wait.subject, depth_of_taking(*wait.stack, *queue.frame()),
                        best->is_named};
}

// Samples count if their thread is the next that a waiter names as the owner.
std::optional<RecordedHolder> running_holder(const RecordedQueue& queue, const RecordingFacts& recording,
                                             Activities& activities) {
  std::vector<const TimedEvent*> by_end = queue.waits;
  std::ranges::stable_sort(by_end, {}, &TimedEvent::end);
  const Samples samples = recording.rows(&RecordingPart::samples, [&](const ThreadEvent& sample) {
    const auto next = std::ranges::lower_bound(by_end, sample.time, {}, &TimedEvent::end);
    if (next == by_end.end() || (*next)->time > sample.time) return false;
    return (*next)->partner.id != 0
               ? (*next)->partner.id == sample.thread.id && depth_of_taking(*sample.stack, *queue.frame())
               : depth_in(*sample.stack, queue.frame()->function).has_value();
  });
  constexpr size_t fewest_samples = 20;
  if (samples.size() < fewest_samples) return std::nullopt;
  Groups<const Frame*, Samples> by_site;
  for (const ThreadEvent* sample : samples)
    by_site[frame_at(*sample->stack, site_in(*sample->stack, activities))].push_back(sample);
  const ThreadEvent& sample = *heaviest_in(by_site, [](const Samples& some) { return some.size(); })->second.back();
  return RecordedHolder{sample.thread,
                        sample.time,
                        sample.stack,
                        std::nullopt,
                        {},
                        depth_of_taking(*sample.stack, *queue.frame()),
                        queue.longest->partner.id != 0};
}

}  // namespace

Doing doing_in(EventKind kind, const Stack& stack, Activities& activities) {
  switch (kind) {
    case EventKind::sleep:
      return Doing::sleeping;
    case EventKind::socket_read:
      return Doing::reading;
    case EventKind::socket_write:
      return Doing::writing;
    case EventKind::file_read:
      return Doing::reading_file;
    case EventKind::file_write:
      return Doing::writing_file;
    default:
      return activities
          .of(stack, kind == EventKind::monitor_entry ? ThreadState::blocked : ThreadState::waiting, std::nullopt)
          .doing;
  }
}

std::vector<RecordedQueue> queues_in(const RecordingFacts& recording, Activities& activities) {
  Groups<std::pair<Symbol, Symbol>, std::vector<const TimedEvent*>> by_lock;
  for (const TimedEvent* wait : recording.rows(&RecordingPart::waits, may_be_for_lock)) {
    if (const auto depth = depth_of_asking(*wait, activities))
      by_lock[{wait->subject, wait->stack->frames[*depth]->function}].push_back(wait);
  }
  std::vector<RecordedQueue> queues;
  for (auto& entry : by_lock) {
    Crowding crowding(entry.second, recording);
    if (crowding.total_seconds < 1) continue;
    const TimedEvent* longest = std::ranges::max(entry.second, {}, &TimedEvent::seconds);
    queues.push_back(
        {std::move(entry.second), longest, depth_of_asking(*longest, activities).value_or(0), std::move(crowding)});
  }
  std::ranges::stable_sort(queues, std::greater(),
                           [](const RecordedQueue& queue) { return queue.crowding.worst_mean; });
  return queues;
}

std::optional<RecordedHolder> holder_of(const RecordedQueue& queue, const RecordingFacts& recording,
                                        Activities& activities) {
  const auto waiting = waiting_holder(queue, recording);
  return waiting ? waiting : running_holder(queue, recording, activities);
}

}  // namespace culprit
