// PTRACE_SEIZE and PTRACE_INTERRUPT send no signal. The stop belongs to the tracing thread, and ends with it however it
// ends. A process that was stopped by a signal goes back to that stop.
#include "capture/hotspot/thread_stop.h"

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <future>
#include <thread>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/clock.h"
#include "capture/task_registers.h"

namespace culprit::hotspot {
namespace {

// Returns the signal that the thread was about to take, or 0.
uintptr_t await_stop(int task) {
  // With WNOWAIT the kernel keeps that signal, and delivers it even if this process is killed now.
  siginfo_t stop{};
  while (waitid(P_PID, static_cast<id_t>(task), &stop, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0) {
    if (errno != EINTR) fail_to_trace(errno);
  }
  if (stop.si_code != CLD_TRAPPED) throw CaptureError("the thread has ended");
  const auto status = static_cast<unsigned>(stop.si_status);
  return status >> 8U == 0 ? status : 0;
}

// Runs on a thread that ends with it, which lets go of the other thread whatever has gone wrong.
ThreadSnapshot trace_once(int task, const Descriptor& status, const ProcessMemory& memory) {
  take_precedence();
  if (!status) throw CaptureError("the thread has ended");
  if (ptrace(PTRACE_SEIZE, task, nullptr, nullptr) != 0) fail_to_trace(errno);
  // The file was opened before, so this also shows that the id has not passed to another thread.
  if (whole_integer<pid_t>(status_field(status.read_all().value_or(""), "TracerPid")) != gettid())
    throw CaptureError("the thread has ended");
  constexpr size_t stack_bytes = 2048;
  ThreadSnapshot snapshot{.stack = std::string(stack_bytes, '\0')};

  const Stopwatch stopped;
  if (ptrace(PTRACE_INTERRUPT, task, nullptr, nullptr) != 0) fail_to_trace(errno);
  const uintptr_t signal = await_stop(task);
  const auto registers = registers_of(task);
  const bool has_stack = registers && memory.read(registers->sp(), snapshot.stack);
  ptrace(PTRACE_DETACH, task, nullptr, signal);
  snapshot.stopped_seconds = stopped.seconds();

  if (!registers) throw CaptureError("the thread's registers cannot be read");
  snapshot.registers = {registers->pc(), registers->sp(), registers->fp()};
  if (!has_stack) snapshot.stack.clear();
  return snapshot;
}

}  // namespace

ThreadSnapshot snapshot_thread(const Target& target, const std::shared_ptr<const ProcessMemory>& memory, int task) {
  std::packaged_task<ThreadSnapshot()> trace([task, memory, status = target.open(fmt::format("task/{}/status", task))] {
    return trace_once(task, status, *memory);
  });
  std::future<ThreadSnapshot> snapshot = trace.get_future();
  // A thread that gets no CPU cannot stop. The tracer then stays behind, to let it go as soon as it does.
  std::thread(std::move(trace)).detach();
  if (snapshot.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready)
    throw CaptureError("the thread did not stop in time");
  return snapshot.get();
}

}  // namespace culprit::hotspot
