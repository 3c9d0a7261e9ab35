#include "capture/freeze.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "base/failure.h"
#include "base/hash.h"
#include "base/scan.h"
#include "capture/clock.h"

namespace culprit {
namespace {

// What the child says. The registers follow.
struct FreezeReport {
  int error = 0;
  bool has_missed = false;
  double start = 0;
  uint64_t tasks = 0;
};

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

class Tracer {
 public:
  explicit Tracer(const Target& target) : target_(target) {}

  [[nodiscard]] const std::vector<TaskRegisters>& registers() const { return registers_; }

  FreezeReport run(const Freeze::Plan& plan, double deadline) {
    const auto is_due = [&] { return steady_seconds() >= deadline || plan.is_good_moment(); };
    while (!is_due()) nap();
    alarm(plan.most_seconds);
    const double start = steady_seconds();
    if (plan.first_task != 0) stop({plan.first_task});
    if (!is_due()) return {.has_missed = true};
    // Until all are stopped, one of them can start another.
    while (error_ == 0 && stop(target_.numbers_in("task"))) continue;
    return {error_, !is_due(), start, registers_.size()};
  }

 private:
  [[nodiscard]] char state_of(pid_t task) const {
    const std::string stat = target_.read(fmt::format("task/{}/stat", task)).value_or("");
    return contains(stat, ") ") ? trim_left(after_last(stat, ')')).front() : 'X';
  }

  // A thread that is ending cannot be traced, nor for a moment one whose safepoint is being looked into.
  bool seize(pid_t task) {
    constexpr double patience_seconds = 0.05;
    for (const double end = steady_seconds() + patience_seconds; ptrace(PTRACE_SEIZE, task, nullptr, nullptr) != 0;
         nap()) {
      const int error = errno;
      if (const char state = state_of(task); state == 'Z' || state == 'X') return false;
      if (steady_seconds() < end) continue;
      error_ = error;
      return false;
    }
    // Otherwise the id has passed to another process.
    return target_.open(fmt::format("task/{}", task), O_PATH) && ptrace(PTRACE_INTERRUPT, task, nullptr, nullptr) == 0;
  }

  // Returns whether any was new. A signal that a thread was about to take stays with it, because nobody waits for it.
  bool stop(std::vector<pid_t> tasks) {
    std::erase_if(tasks, [&](pid_t task) { return error_ != 0 || !known_.insert(task).second || !seize(task); });
    const bool is_any_new = !tasks.empty();
    constexpr double patience_seconds = 0.3;
    for (const double end = steady_seconds() + patience_seconds; !tasks.empty() && steady_seconds() < end; nap()) {
      std::erase_if(tasks, [&](pid_t task) {
        const auto found = registers_of(task);
        if (found) registers_.push_back(*found);
        return found ||
               (steady_seconds() > end - 0.95 * patience_seconds && !contains("Rt", std::string(1, state_of(task))));
      });
    }
    return is_any_new;
  }

  const Target& target_;
  HashSet<pid_t> known_;
  std::vector<TaskRegisters> registers_;
  int error_ = 0;
};

[[noreturn]] void hold_still(const Target& target, const Freeze::Plan& plan, double deadline, int socket) {
  // Out of reach of Ctrl-Z.
  setsid();
  sigset_t blocked{};
  sigfillset(&blocked);
  sigdelset(&blocked, SIGALRM);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  take_precedence();
  try {
    Tracer tracer(target);
    const FreezeReport report = tracer.run(plan, deadline);
    send(socket, &report, sizeof report, MSG_NOSIGNAL);
    send(socket, tracer.registers().data(), report.tasks * sizeof(TaskRegisters), MSG_NOSIGNAL);
    char nothing = 0;
    if (report.error == 0 && !report.has_missed) recv(socket, &nothing, 1, 0);
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

bool receive_all(const Descriptor& socket, void* buffer, size_t size) {
  for (std::span rest(static_cast<char*>(buffer), size); !rest.empty();) {
    const ssize_t received = recv(socket.get(), rest.data(), rest.size(), MSG_WAITALL);
    if (received <= 0) return false;
    rest = rest.subspan(static_cast<size_t>(received));
  }
  return true;
}

bool has_news(const Descriptor& socket, int milliseconds) {
  pollfd wanted{socket.get(), POLLIN, 0};
  return poll(&wanted, 1, milliseconds) > 0;
}

[[noreturn]] void fail_to_hold() { throw CaptureError("reading it took too long, so it was let go on"); }

}  // namespace

Freeze::Freeze(const Target& target, const Plan& plan) {
  const double deadline = steady_seconds() + plan.patience_seconds;
  while (!attempt(target, plan, deadline)) child_.end();
}

bool Freeze::attempt(const Target& target, const Plan& plan, double deadline) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_trace(errno);
  child_.socket = Descriptor(ends[0]);
  {
    const Descriptor far_end(ends[1]);
    if ((child_.pid = fork()) < 0) fail_to_trace(errno);
    if (child_.pid == 0) {
      close(child_.socket.release());
      hold_still(target, plan, deadline, far_end.get());
    }
  }
  constexpr int poll_milliseconds = 50;
  while (!has_news(child_.socket, poll_milliseconds)) plan.while_waiting();
  FreezeReport report;
  if (!receive_all(child_.socket, &report, sizeof report)) fail_to_hold();
  if (report.error != 0) fail_to_trace(report.error);
  start_ = report.start;
  registers_.resize(report.tasks);
  if (!receive_all(child_.socket, registers_.data(), report.tasks * sizeof(TaskRegisters))) fail_to_hold();
  return !report.has_missed;
}

// The kernel closes the child's end before it lets the threads go.
double Freeze::end() {
  const bool has_held = !has_news(child_.socket, 0);
  child_.end();
  if (!has_held) fail_to_hold();
  return steady_seconds() - start_;
}

void Freeze::Child::end() {
  if (pid <= 0) return;
  kill(pid, SIGKILL);
  waitpid(std::exchange(pid, -1), nullptr, 0);
}

}  // namespace culprit
