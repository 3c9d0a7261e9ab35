#include "capture/task_registers.h"

#include <elf.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <system_error>

#include "base/failure.h"

namespace culprit {

std::optional<TaskRegisters> registers_of(pid_t task) {
  TaskRegisters registers;
  iovec buffer{registers.words.data(), sizeof registers.words};
  return ptrace(PTRACE_GETREGSET, task, uintptr_t{NT_PRSTATUS}, &buffer) == 0 ? std::optional(registers) : std::nullopt;
}

void take_precedence() {
  const sched_param lowest_real_time{1};
  sched_setscheduler(0, SCHED_FIFO, &lowest_real_time);
}

void fail_to_trace(int error_number) {
  throw CaptureError(
      error_number == EPERM || error_number == EACCES
          ? "ptrace is denied, or a debugger has the thread; run as root, and in a container with SYS_PTRACE"
          : "ptrace failed: " + std::generic_category().message(error_number));
}

}  // namespace culprit
