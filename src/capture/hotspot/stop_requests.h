// Whether the JVM has asked threads to stop. Its tables do not say, so this goes by up to three other signs:
//
// - The state of the safepoint, if libjvm has kept its symbols.
// - On JDK 8, the page that compiled code polls, which cannot be read during a safepoint.
// - From JDK 10, a bit in each thread that it polls. Handshakes set it too.
#pragma once

#include <sys/types.h>

#include "capture/hotspot/vm.h"

namespace culprit::hotspot {

struct PollBit {
  uint64_t offset = 0;  // in a thread
  uint8_t mask = 0;

  bool operator==(const PollBit&) const = default;
};

// From the interpreter's code for a jump, on x86-64. Nothing unless all its tests of a thread's bits agree.
std::optional<PollBit> find_poll_bit(std::string_view code);

class StopRequests {
 public:
  // Throws CaptureError if this JVM has none of the signs.
  StopRequests(const Vm& vm, pid_t pid);

  // The number of the safepoint that is being reached, if any. It is always 0 where safepoints cannot be counted.
  [[nodiscard]] std::optional<uint64_t> pending_safepoint() const;
  [[nodiscard]] bool sees_safepoints() const { return state_ || polling_page_; }
  [[nodiscard]] bool sees_single_threads() const { return poll_bit_.has_value(); }
  [[nodiscard]] bool is_asked_to_stop(Address thread) const;
  // What the safepoint is for, such as `PrintThreads`. Empty if that cannot be told.
  [[nodiscard]] std::string operation() const;

 private:
  const Vm& vm_;
  pid_t pid_;
  std::optional<Address> state_;
  std::optional<Address> counter_;
  std::optional<Address> polling_page_;
  std::optional<PollBit> poll_bit_;
};

}  // namespace culprit::hotspot
