#include "analysis/go/go_activity.h"

#include "base/scan.h"

namespace culprit {
namespace {

Doing doing_by_wait(GoWait wait, const Stack& stack) {
  switch (wait) {
    case GoWait::running:
    case GoWait::runnable:
      return Doing::running;
    case GoWait::syscall:
      return !stack.frames.empty() && stack.frames.front()->method().starts_with("_C") ? Doing::in_c_call
                                                                                       : Doing::in_system_call;
    case GoWait::io:
      return Doing::reading;
    case GoWait::sleep:
      return Doing::sleeping;
    case GoWait::receive:
      return Doing::receiving;
    case GoWait::send:
      return Doing::sending;
    case GoWait::select:
      return Doing::selecting;
    case GoWait::channel:
      return Doing::on_channel;
    case GoWait::for_ever:
      return Doing::blocked_for_ever;
    case GoWait::mutex:
    case GoWait::read_lock:
    case GoWait::write_lock:
      return Doing::locking;
    case GoWait::wait_group:
      return Doing::awaiting_group;
    case GoWait::condition:
      return Doing::awaiting_signal;
    case GoWait::runtime:
      // The collector makes a goroutine wait in the middle of its work.
      return Doing::running;
    default:
      return Doing::unknown;
  }
}

// A frame further out can say what a wait is for. A lock stays a lock, and a call that holds a thread stays that.
bool can_refine_goroutine(const Activity& activity, Doing outer, const Frame& frame) {
  if (outer == Doing::unknown || activity.doing == Doing::locking) return false;
  // Taking the dump is no work of the process.
  if (outer == Doing::idle && contains(frame.go_package(), "pprof")) return true;
  if (activity.doing == Doing::running || activity.doing == Doing::idle) return false;
  if (activity.is_outside_go()) return outer == Doing::idle && frame.go_package() == "os/signal";
  if (outer == Doing::idle)
    return !activity.has(Mark::request | Mark::client_call) && activity.doing != Doing::writing &&
           activity.doing != Doing::sending;
  return !activity.is_io() || (Activity{.doing = outer}.is_io() && activity.doing != Doing::connecting);
}

void read_go_frame_above_application(Activity& activity, const Frame& frame, const FrameFacts& facts, Depth depth) {
  if (can_refine_goroutine(activity, facts.doing, frame)) {
    activity.doing = facts.doing;
    if (facts.doing == Doing::borrowing) activity.call = depth;
  }
  if (facts.is_standard_go && !activity.caller && activity.doing != Doing::borrowing) {
    // Of a server's stack, the loop that waits says more than the frames that started it.
    if (activity.doing != Doing::idle || facts.doing == Doing::idle) activity.call = depth;
  }
  if (facts.is_glue) return;
  if (!activity.caller && !facts.is_standard_go) activity.caller = depth;
  if (facts.library == nullptr) {
    activity.application = depth;
  } else if (!facts.library->advice.empty() || (activity.library == nullptr && !facts.is_standard_go)) {
    activity.library = facts.library;
  }
}

}  // namespace

Activity classify_goroutine(const Stack& stack, GoWait wait, Activities& known) {
  Activity activity{.doing = doing_by_wait(wait, stack)};
  if (stack.frames.empty()) return activity;
  activity.call = 0;
  // A program that was installed as a module is a dependency of its own `main`.
  const bool has_own_code = std::ranges::any_of(stack.frames, [&](const Frame* frame) {
    return known.of(*frame).library == nullptr && !known.of(*frame).is_glue;
  });
  for (Depth depth = 0; depth < stack.frames.size(); ++depth) {
    const Frame& frame = *stack.frames[depth];
    FrameFacts facts = known.of(frame);
    if (facts.is_unknown_module && !has_own_code) facts.library = nullptr;
    if (!activity.application) read_go_frame_above_application(activity, frame, facts, depth);
    if (facts.library == nullptr && !facts.is_glue) activity.entry = depth;
    // Below the application's frames, a client or logger is what called back into it.
    if (!activity.application || has_any(facts.marks, Mark::unary) ||
        !has_any(facts.marks, Mark::client_call | Mark::logging))
      activity.marks = activity.marks | facts.marks;
  }
  if (activity.has(Mark::unary))
    activity.marks = Mark{static_cast<unsigned>(activity.marks) & ~static_cast<unsigned>(Mark::streaming)};
  if (!activity.entry) activity.entry = stack.frames.size() - 1;
  const bool is_runtime_own = stack.frames.back()->go_package() == "runtime" && !activity.caller;
  if (is_runtime_own && (wait != GoWait::running && wait != GoWait::runnable)) activity.doing = Doing::idle;
  return activity;
}

std::optional<Depth> depth_outside_sync(const Stack& stack) {
  const auto found = std::ranges::find_if(stack.frames, [](const Frame* frame) {
    return !is_one_of(frame->go_package(), {"sync", "internal/sync"});
  });
  return found == stack.frames.end() ? std::nullopt : std::optional(static_cast<Depth>(found - stack.frames.begin()));
}

}  // namespace culprit
