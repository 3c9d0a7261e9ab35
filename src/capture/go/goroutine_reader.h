// Copies goroutines from a process that keeps running.
//
// A stack is only at rest while its goroutine is off the processor or in a system call. So each `runtime.g` is read
// before and after its stack, and the copy counts only if no byte of it has changed. The scheduler leaves a count of
// switches there, and on the thread a count of system calls, which expose one that has run and come back to the same
// place.
#pragma once

#include <span>

#include "capture/go/go_runtime.h"

namespace culprit {

// The runtime's numbers.
enum class GoStatus : uint32_t {
  idle = 0,
  runnable = 1,
  running = 2,
  syscall = 3,
  waiting = 4,
  dead = 6,
  copying_stack = 8,
  preempted = 9,
  leaked = 10,
};

struct GoroutineCopy {
  uint64_t address = 0;
  uint64_t id = 0;  // 0 for a `runtime.g` that is not in use
  uint64_t parent_id = 0;
  uint64_t go_pc = 0;
  uint64_t start_pc = 0;
  int64_t wait_since = 0;
  GoStatus status = GoStatus::dead;
  uint8_t wait_reason = 0;
  bool is_locked_to_thread = false;

  uint64_t pc = 0;
  uint64_t sp = 0;
  uint64_t outermost_sp = 0;
  std::string_view stack;  // from `sp` on; empty if it was not at rest
  bool is_stack_cut = false;
};

class GoroutineReader {
 public:
  explicit GoroutineReader(const GoRuntime& runtime) : runtime_(runtime) {}

  // One copy for each address, valid until the next call.
  std::span<const GoroutineCopy> read(std::span<const uint64_t> addresses);

 private:
  // Many small pieces of memory, of which neighbours are read together.
  class Pieces {
   public:
    struct Range {
      uint64_t address = 0;
      size_t size = 0;
    };
    void read(std::span<const Range> ranges, const ProcessMemory& memory);
    // Empty if it could not be read.
    std::string_view operator[](size_t index) const;

   private:
    std::string bytes_;
    std::vector<Range> places_;  // in `bytes_`
    std::vector<size_t> order_;
  };

  [[nodiscard]] GoroutineCopy decode(uint64_t address, std::string_view g) const;
  [[nodiscard]] Pieces::Range stack_of(GoroutineCopy& copy, std::string_view g) const;
  void drop_changed();

  const GoRuntime& runtime_;
  std::vector<GoroutineCopy> copies_;
  std::vector<Pieces::Range> g_ranges_;
  std::vector<Pieces::Range> tick_ranges_;
  std::vector<Pieces::Range> stack_ranges_;
  Pieces gs_;
  Pieces ticks_;
  Pieces stacks_;
  Pieces gs_again_;
  Pieces ticks_again_;
};

}  // namespace culprit
