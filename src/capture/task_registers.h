#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>

namespace culprit {

// A thread's general registers on x86-64, in the order that ptrace and core files share.
struct TaskRegisters {
  std::array<uint64_t, 27> words{};

  [[nodiscard]] uint64_t fp() const { return words[4]; }
  [[nodiscard]] uint64_t pc() const { return words[16]; }
  [[nodiscard]] uint64_t sp() const { return words[19]; }
};

// Nothing unless the calling thread traces that one, and it has stopped.
std::optional<TaskRegisters> registers_of(pid_t task);

// Has the calling thread run before ordinary ones, where that is allowed, so that a busy host cannot prolong a stop.
void take_precedence();

// Throws CaptureError.
[[noreturn]] void fail_to_trace(int error_number);

}  // namespace culprit
