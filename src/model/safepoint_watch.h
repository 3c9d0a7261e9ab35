// What was seen from outside a JVM of the threads that were late in stopping.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/origin.h"
#include "model/stack.h"

namespace culprit {

enum class StopRequest : uint8_t {
  unknown,  // one of the other two
  safepoint,
  handshake,  // or a profiler's sample: other threads run on
};

// How the loop that a thread was in has been found in the source.
enum class LoopBasis : uint8_t {
  none,         // it was not seen in a loop
  unplaced,     // it is somewhere in the innermost frame, or in what was inlined there
  elimination,  // no other loop lies between the known places before and after it
  checks,       // the compiled loop's own checks give its place
};

inline constexpr auto stop_request_names = std::to_array<std::string_view>({"unknown", "safepoint", "handshake"});
inline constexpr auto loop_basis_names = std::to_array<std::string_view>({"none", "unplaced", "elimination", "checks"});

inline std::string_view name_of(StopRequest request) { return stop_request_names.at(static_cast<size_t>(request)); }
inline std::string_view name_of(LoopBasis basis) { return loop_basis_names.at(static_cast<size_t>(basis)); }

// How long a thread was seen to be late, and how it spent that time.
struct DelayTimes {
  double seconds = 0;
  double user_seconds = 0;
  double kernel_seconds = 0;
  double queued_seconds = 0;   // waiting for a CPU
  double blocked_seconds = 0;  // waiting in the kernel
  uint64_t major_faults = 0;
};

struct QuotedFrame {
  const Frame* frame = nullptr;
  Quote quote;
  bool is_inlined = false;
};

struct WatchedDelay {
  Quote heading;
  Symbol thread;
  double at_seconds = 0;  // into the watch
  StopRequest request = StopRequest::unknown;
  Symbol operation;  // of a safepoint, if it is known
  bool has_ended = true;
  DelayTimes times;
  Quote spent;

  bool is_in_vm = false;
  LoopBasis basis = LoopBasis::none;
  Symbol stub;
  std::vector<QuotedFrame> frames;      // innermost first
  std::vector<QuotedFrame> candidates;  // for a loop that is unplaced
  std::string obstacle;                 // why there are no frames
};

struct WatchedSafepoints {
  double seconds = 0;
  std::vector<WatchedDelay> delays;
};

}  // namespace culprit
