#include "capture/janitor.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace culprit {
namespace {

[[noreturn]] void outlive_parent(int lifeline, const std::function<void()>& clean_up) {
  // Out of reach of the terminal's signals, and not holding up whoever waits for the output to end.
  setsid();
  sigset_t all{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(standard);
  char nothing = 0;
  if (read(lifeline, &nothing, 1) == 0) clean_up();
  _exit(0);
}

}  // namespace

Janitor::Janitor(std::function<void()> clean_up) : clean_up_(std::move(clean_up)) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor far_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  if ((child_ = fork()) != 0) return;
  close(lifeline_.release());
  outlive_parent(far_end.get(), clean_up_);
}

Janitor::~Janitor() {
  clean_up_();
  if (child_ <= 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

}  // namespace culprit
