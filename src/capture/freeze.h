// Stops every thread of a process, without a signal.
//
// The stop belongs to a child process, which traces the threads, and ends with that however it ends: when culprit is
// done or is killed, or by its own timer if culprit hangs or is stopped. A process that was stopped goes back to that.
#pragma once

#include <functional>
#include <vector>

#include "capture/target.h"
#include "capture/task_registers.h"

namespace culprit {

class Freeze {
 public:
  struct Plan {
    // Is asked in the child, until it agrees or `patience_seconds` are over.
    std::function<bool()> is_good_moment = [] { return true; };
    double patience_seconds = 0;
    pid_t first_task = 0;  // one whose stop keeps a good moment from passing
    unsigned most_seconds = 10;
    std::function<void()> while_waiting = [] {};  // may throw
  };

  // Throws CaptureError.
  Freeze(const Target& target, const Plan& plan);

  // Of the threads that have had the CPU to come to their stop. No other can run the program's code either.
  [[nodiscard]] const std::vector<TaskRegisters>& registers() const { return registers_; }
  // Lets the process go on, and returns for how long it was stopped. Throws CaptureError if it has gone on already.
  double end();

 private:
  // Ends the child.
  struct Child {
    Child() = default;
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { end(); }
    void end();

    pid_t pid = -1;
    Descriptor socket;
  };

  bool attempt(const Target& target, const Plan& plan, double deadline);

  Child child_;
  std::vector<TaskRegisters> registers_;
  double start_ = 0;
};

}  // namespace culprit
