#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/timestamp.h"
#include "model/goroutine.h"
#include "model/origin.h"
#include "model/stack.h"
#include "model/vm_settings.h"

namespace culprit {

enum class ThreadState : uint8_t { unknown, runnable, blocked, waiting, timed_waiting, not_started, terminated };

// The name that Java gives the state: `TIMED_WAITING`.
std::string_view name_of(ThreadState state);
ThreadState thread_state_named(std::string_view name);

// An object's address or identity hash. Addresses move with the collector, so it holds within one dump only.
enum class LockId : uint64_t {};

// A thread's position in its dump.
using ThreadIndex = uint32_t;

enum class WaitKind : uint8_t {
  monitor_entry,  // to enter `synchronized`, or to enter it again after `Object.wait`
  notification,   // in `Object.wait`
  park,           // in `LockSupport.park`, under any lock, queue or future of java.util.concurrent
  class_init,     // for another thread to finish initialising a class
};

struct Wait {
  WaitKind kind = WaitKind::park;
  std::optional<ThreadIndex> owner;  // when the dump names one
  std::optional<LockId> lock;
  Symbol class_name;  // of the lock, or the class being initialised
};

struct HeldLock {
  LockId lock{};
  Symbol class_name;
  std::optional<uint32_t> depth;  // the frame that entered a monitor; other locks have none
};

struct Thread {
  Symbol name;
  const Listing* listing = nullptr;
  uint32_t line = 0;
  ThreadState state = ThreadState::unknown;
  bool is_virtual = false;
  bool is_daemon = false;
  // False for a thread that the dump mentions without listing: in its deadlock report, or mounted on a carrier.
  bool is_listed = true;
  std::optional<uint64_t> id;  // the runtime's own, given in order of creation
  std::optional<uint32_t> native_id;
  std::optional<uint64_t> mount_partner;  // the id of a virtual thread's carrier, or of a carrier's virtual thread
  std::optional<double> cpu_seconds;
  std::optional<float> cpu_share;  // of one core, when the dump measured it over a short interval
  std::optional<double> age_seconds;
  std::optional<uint32_t> times_waited;  // how often it has blocked or waited so far
  std::optional<Wait> wait;
  std::vector<HeldLock> held;

  [[nodiscard]] const Stack& stack() const { return *listing->stack; }
  [[nodiscard]] const std::vector<const Frame*>& frames() const { return listing->stack->frames; }
};

// What a kind of dump can show. Dumps with equal traits can be compared with each other.
struct DumpTraits {
  std::string_view tool;
  bool lists_all_platform_threads = true;
  bool lists_virtual_threads = false;
  bool is_atomic = true;  // all threads were stopped together, so that a cycle of waits is real
  bool has_stacks = true;
  bool is_of_goroutines = false;

  bool operator==(const DumpTraits&) const = default;
};

// All goroutines, in any form: Go's forms differ in detail, but can be compared with each other.
inline constexpr DumpTraits goroutine_traits{.tool = "Go", .is_of_goroutines = true};
// One goroutine, as a panic or `debug.Stack` prints it.
inline constexpr DumpTraits lone_goroutine_traits{
    .tool = "Go stack", .lists_all_platform_threads = false, .is_of_goroutines = true};

// From the form that says least to the one that says most.
enum class GoForm : uint8_t { text_profile, binary_profile, traceback };

struct ThreadDump {
  Origin origin;
  uint32_t line = 0;
  DumpTraits traits;
  Runtime runtime;
  std::optional<Timestamp> time;
  std::optional<double> uptime_seconds;
  std::optional<uint32_t> pid;
  // Equal in all dumps of one run of a process and, thanks to address randomisation, in no others.
  std::optional<uint64_t> run_fingerprint;
  bool is_whole = true;  // no thread is missing
  std::vector<Thread> threads;

  // Only for Go:
  GoForm go_form = GoForm::traceback;
  bool ends_process = false;
  bool has_stalled = false;           // it ended because all goroutines were asleep, or a test timed out
  std::vector<Goroutine> goroutines;  // one for each of `threads`
  std::vector<Receiver> receivers;

  // Innermost first.
  [[nodiscard]] std::span<const Receiver> receivers_of(const Goroutine& goroutine) const {
    return std::span(receivers).subspan(goroutine.first_receiver, goroutine.receivers);
  }

  [[nodiscard]] size_t listed_threads() const;
  [[nodiscard]] ThreadIndex index_of(const Thread& thread) const {
    return static_cast<ThreadIndex>(&thread - threads.data());
  }
  // Quotes the thread's frame at this depth, or its name when it has no such frame.
  [[nodiscard]] Quote quote(const Thread& thread, std::optional<size_t> depth = std::nullopt) const;
};

// The stack of a virtual thread at a moment when it parked without leaving its carrier, as the JVM traced it.
struct PinTrace {
  Origin origin;
  uint32_t line = 0;
  const Listing* listing = nullptr;
  std::vector<uint32_t> monitor_depths;  // the frames that hold monitors, innermost first

  [[nodiscard]] Quote quote(size_t depth) const;
};

}  // namespace culprit
