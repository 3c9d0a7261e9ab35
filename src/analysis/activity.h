#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <string_view>
#include <tuple>

#include "analysis/known_frames.h"
#include "model/thread_dump.h"

namespace culprit {

// A frame's position in its stack; 0 is the innermost.
using Depth = size_t;

// What a thread is doing, read from its stack and state.
struct Activity {
  Doing doing = Doing::unknown;
  Mark marks = Mark::none;
  std::optional<Depth> call;              // the method that blocks, as its caller knows it: `LinkedBlockingQueue.take`
  std::optional<Depth> caller;            // the nearest frame outside the JDK
  std::optional<Depth> application;       // the nearest frame outside the JDK and known libraries
  std::optional<Depth> entry;             // the outermost such frame, or else the outermost frame that is not plumbing
  std::optional<Depth> initialiser;       // the nearest `<clinit>`
  const KnownLibrary* library = nullptr;  // the nearest one above the application; one with advice is preferred

  [[nodiscard]] bool has(Mark mark) const { return has_any(marks, mark); }
  // The frame that a person would open first.
  [[nodiscard]] std::optional<Depth> site() const { return application ? application : caller ? caller : call; }
  [[nodiscard]] bool is_network_io() const {
    return doing == Doing::connecting || doing == Doing::reading || doing == Doing::writing;
  }
  // A goroutine that takes an OS thread for as long as its call lasts.
  [[nodiscard]] bool is_outside_go() const { return doing == Doing::in_system_call || doing == Doing::in_c_call; }
  [[nodiscard]] bool is_io() const {
    return is_network_io() || doing == Doing::reading_file || doing == Doing::writing_file ||
           doing == Doing::awaiting_process || is_outside_go();
  }
  // Waiting for work to arrive, in a known loop or on a queue of the application's own.
  [[nodiscard]] bool is_at_rest() const {
    const bool awaits_work =
        doing == Doing::taking || doing == Doing::receiving || doing == Doing::selecting || doing == Doing::on_channel;
    return doing == Doing::idle || doing == Doing::unknown || (awaits_work && !has(Mark::request));
  }
};

// As it reads after "is": `waiting for a lock`.
std::string_view describe(Doing doing);

// Classifies each distinct stack once.
class Activities {
 public:
  const Activity& of(const Thread& thread);
  const Activity& of(const Stack& stack, ThreadState state, std::optional<WaitKind> wait);
  const Activity& of(const Stack& stack, GoWait wait);
  const FrameFacts& of(const Frame& frame);

 private:
  absl::node_hash_map<const Frame*, FrameFacts> frames_;
  absl::node_hash_map<std::tuple<const Stack*, ThreadState, int>, Activity> stacks_;
  absl::node_hash_map<std::pair<const Stack*, GoWait>, Activity> go_stacks_;
};

}  // namespace culprit
