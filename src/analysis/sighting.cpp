#include "analysis/sighting.h"

#include "analysis/series.h"
#include "analysis/thread_names.h"

namespace culprit {
namespace {

std::optional<double> seconds_apart(const Sighting& earlier, const Sighting& later) {
  const auto& from = earlier.snapshot->seconds;
  const auto& to = later.snapshot->seconds;
  return from && to ? std::optional(*to - *from) : std::nullopt;
}

// The runtime says for how many minutes a goroutine has been blocked. Below a minute, only the arguments can show that
// it is still in the same call, and only where each call has new ones.
Stall stall_of_goroutine(const Sighting& now) {
  const Sighting& first = *now.still_since;
  Stall stall{.dumps = now.snapshot->position - first.snapshot->position + 1};
  if (&first != &now) {
    stall.seconds = seconds_apart(first, now);
    stall.is_proven =
        now.has(Mark::request | Mark::client_call) && now.goroutine->arguments_hash == first.goroutine->arguments_hash;
  }
  stall.is_proven |= now.goroutine->is_leaked || (now.snapshot->dump->has_stalled && !now.activity->is_io() &&
                                                  now.thread->state != ThreadState::runnable && !now.has_timeout());
  if (now.waited_minutes() == 0) return stall;
  return {stall.dumps, std::max(stall.seconds.value_or(0), now.waited_minutes() * seconds_per_minute), true};
}

bool has_goroutine_moved(const Sighting& earlier, const Sighting& later) {
  if (&earlier.thread->stack() != &later.thread->stack() || later.waited_minutes() < earlier.waited_minutes())
    return true;
  if (later.waited_minutes() > 0) return false;
  // The collector can move the stack of a blocked goroutine, and with it the arguments that point there.
  return later.doing() == Doing::running ||
         (later.doing() != Doing::locking && earlier.goroutine->arguments_hash != later.goroutine->arguments_hash);
}

// Frames lose their lines when their class is redefined, as by an agent or the start of a flight recording.
bool is_same_place(const Stack& one, const Stack& other) {
  return &one == &other || std::ranges::equal(one.frames, other.frames, [](const Frame* left, const Frame* right) {
    return left == right || (left->function == right->function && (!left->line || !right->line));
  });
}

}  // namespace

std::optional<Depth> Sighting::depth_of(Symbol function) const {
  const auto& frames = thread->frames();
  const auto found = std::ranges::find(frames, function, &Frame::function);
  return found == frames.end() ? std::nullopt : std::optional(static_cast<Depth>(found - frames.begin()));
}

std::optional<uint64_t> Sighting::receiver_in(const Frame* frame) const {
  const auto receivers = snapshot->dump->receivers_of(*goroutine);
  const auto found = std::ranges::find(receivers, frame, &Receiver::frame);
  return found == receivers.end() ? std::nullopt : std::optional(found->address);
}

Stall Sighting::stall() const {
  if (goroutine != nullptr) return stall_of_goroutine(*this);
  if (still_since == this) return {};
  return {.dumps = snapshot->position - still_since->snapshot->position + 1,
          .seconds = seconds_apart(*still_since, *this),
          .is_proven = thread->cpu_seconds || (thread->times_waited && thread->state != ThreadState::runnable)};
}

std::optional<double> Sighting::cpu_share_since(const Sighting& earlier) const {
  const auto seconds = seconds_apart(earlier, *this);
  if (!seconds || *seconds <= 0 || !thread->cpu_seconds || !earlier.thread->cpu_seconds) return std::nullopt;
  return std::clamp((*thread->cpu_seconds - *earlier.thread->cpu_seconds) / *seconds, 0.0, 1.0);
}

std::optional<double> Sighting::cpu_share() const {
  if (goroutine != nullptr) return std::nullopt;
  if (const auto share = previous != nullptr ? cpu_share_since(*previous) : std::nullopt) return share;
  if (thread->cpu_share) return *thread->cpu_share;
  return task != nullptr ? task->cpu_share : std::nullopt;
}

Quote Sighting::quote(std::optional<Depth> depth) const { return snapshot->dump->quote(*thread, depth); }

bool has_moved(const Sighting& earlier, const Sighting& later) {
  if (later.goroutine != nullptr) return has_goroutine_moved(earlier, later);
  const Thread& before = *earlier.thread;
  const Thread& now = *later.thread;
  if (!is_same_place(before.stack(), now.stack()) || before.times_waited != now.times_waited) return true;
  // HotSpot wakes one waiter of a monitor about once a second, to look at it again.
  const bool is_rechecking = now.state == ThreadState::blocked;
  if (!before.cpu_seconds || !now.cpu_seconds) return !is_rechecking && later.task != nullptr && later.task->has_run;
  constexpr double resolution_seconds = 25e-6;
  constexpr double recheck_share = 200e-6;
  const double allowance = is_rechecking ? recheck_share * seconds_apart(earlier, later).value_or(1) : 0;
  return *now.cpu_seconds - *before.cpu_seconds > resolution_seconds + allowance;
}

std::string name_pattern(std::span<const Sighting* const> threads) {
  if (!threads.empty() && threads.front()->goroutine != nullptr)
    return std::ranges::count(threads, threads.front()->family, &Sighting::family) == std::ssize(threads)
               ? threads.front()->family.str()
               : "*";
  std::vector<std::string_view> names;
  names.reserve(threads.size());
  for (const Sighting* thread : threads) names.push_back(thread->name());
  return common_pattern(names);
}

}  // namespace culprit
