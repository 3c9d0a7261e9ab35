#include "analysis/activity.h"

#include <array>

#include "analysis/go/go_activity.h"
#include "base/scan.h"

namespace culprit {
namespace {

Doing doing_at_top(const Frame& top, const FrameFacts& facts, ThreadState state, std::optional<WaitKind> wait) {
  if (wait == WaitKind::class_init) return Doing::awaiting_class;
  if (wait == WaitKind::monitor_entry || state == ThreadState::blocked) return Doing::locking;
  const bool leaves_java = top.kind == FrameKind::native_method || top.class_name() == "java.lang.VirtualThread";
  if (leaves_java && facts.doing != Doing::unknown) return facts.doing;
  const bool is_waiting = state == ThreadState::waiting || state == ThreadState::timed_waiting;
  return is_waiting ? Doing::awaiting_signal : Doing::running;
}

// A frame further out can say what a wait is for, but cannot turn a lock or real I/O into another kind of wait.
bool can_refine(const Activity& activity, Doing outer) {
  if (outer == Doing::unknown || activity.doing == Doing::running || activity.doing == Doing::awaiting_class)
    return false;
  if (outer == Doing::idle) return true;
  return activity.doing != Doing::locking && (!activity.is_io() || Activity{.doing = outer}.is_io());
}

// The frames from the top down to the application's say what the thread waits for.
void read_above_application(Activity& activity, const FrameFacts& facts, Depth depth) {
  // A request that waits is not at rest, whatever loop the server runs it from.
  if (can_refine(activity, facts.doing) && !activity.has(Mark::request)) {
    // For an idle thread the queue or selector above says more than the loop around it.
    if (facts.doing != Doing::idle) activity.call = depth;
    activity.doing = facts.doing;
  }
  if (facts.is_glue) return;
  if (!activity.caller && !facts.is_jdk() && !has_any(facts.marks, Mark::worker)) activity.caller = depth;
  if (facts.library == nullptr) {
    activity.application = depth;
  } else if (activity.library == nullptr ? !facts.is_jdk() || !facts.library->advice.empty()
                                         : activity.library->advice.empty() && !facts.library->advice.empty()) {
    activity.library = facts.library;
  }
}

// Frames that only start a thread or pass a task on.
bool is_plumbing(const Frame& frame, const FrameFacts& facts) {
  return facts.is_glue || has_any(facts.marks, Mark::worker) ||
         (facts.is_jdk() &&
          contains_any(frame.class_name(), {"java.lang.", "concurrent", "jdk.internal.", "security"}));
}

}  // namespace

std::string_view describe(Doing doing) {
  constexpr auto phrases = std::to_array<std::string_view>({
      "without a Java stack",
      "running",
      "idle",
      "sleeping",
      "waiting for a lock",
      "waiting for a class initialiser",
      "waiting for a signal",
      "waiting on an empty queue",
      "waiting on a full queue",
      "waiting for a future",
      "waiting for a thread to end",
      "waiting on a latch",
      "waiting for a permit",
      "waiting for a pooled resource",
      "connecting",
      "waiting for the network",
      "writing to the network",
      "reading a file or pipe",
      "writing to a file or pipe",
      "waiting for a child process",
      "receiving from a channel",
      "sending on a channel",
      "waiting in a `select`",
      "waiting on a channel",
      "waiting on a nil channel or an empty `select`",
      "waiting for a `WaitGroup`",
      "in a system call",
      "in a C call",
  });
  static_assert(phrases.size() == static_cast<size_t>(Doing::in_c_call) + 1);
  return phrases.at(static_cast<size_t>(doing));
}

const FrameFacts& Activities::of(const Frame& frame) {
  const auto [entry, is_new] = frames_.try_emplace(&frame);
  if (is_new) entry->second = look_up(frame);
  return entry->second;
}

const Activity& Activities::of(const Stack& stack, GoWait wait) {
  const auto [entry, is_new] = go_stacks_.try_emplace({&stack, wait});
  if (is_new) entry->second = classify_goroutine(stack, wait, *this);
  return entry->second;
}

const Activity& Activities::of(const Thread& thread) {
  return of(thread.stack(), thread.state, thread.wait ? std::optional(thread.wait->kind) : std::nullopt);
}

const Activity& Activities::of(const Stack& stack, ThreadState state, std::optional<WaitKind> wait) {
  const auto [entry, is_new] = stacks_.try_emplace({&stack, state, wait ? static_cast<int>(*wait) : -1});
  Activity& activity = entry->second;
  if (!is_new) return activity;
  std::optional<Depth> outermost;
  for (Depth depth = 0; depth < stack.frames.size(); ++depth) {
    const Frame& frame = *stack.frames[depth];
    if (frame.kind == FrameKind::native_code) continue;
    const FrameFacts& facts = of(frame);
    if (!activity.call) {
      activity.doing = doing_at_top(frame, facts, state, wait);
      activity.call = depth;
    }
    // What lies below a pool's loop only started the thread, even if it is the application's own thread factory.
    if (activity.has(Mark::worker)) {
      activity.marks = activity.marks | facts.marks;
      continue;
    }
    if (!activity.application) read_above_application(activity, facts, depth);
    if (facts.library == nullptr && !facts.is_glue) activity.entry = depth;
    if (!is_plumbing(frame, facts)) outermost = depth;
    if (!activity.initialiser && frame.method() == "<clinit>") activity.initialiser = depth;
    // Below the application's frames, a client or logger is what called back into it.
    const bool is_callback = activity.application && has_any(facts.marks, Mark::client_call | Mark::logging |
                                                                              Mark::spin_prone | Mark::computes);
    if (!is_callback) activity.marks = activity.marks | facts.marks;
  }
  if (!activity.entry) activity.entry = outermost ? outermost : activity.call;
  if (!activity.call && (wait == WaitKind::monitor_entry || state == ThreadState::blocked))
    activity.doing = Doing::locking;
  return activity;
}

}  // namespace culprit
