#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "capture/target.h"

namespace culprit {

// While it lasts, a thread of root acts as the user of the process. The system calls are made directly, because those
// of the C library change every thread.
class AsOwner {
 public:
  explicit AsOwner(const Target& target) : is_root_(geteuid() == 0), group_(getegid()) {
    if (!is_root_) return;
    syscall(SYS_setresgid, -1, target.group(), -1);
    syscall(SYS_setresuid, -1, target.user(), -1);
  }
  ~AsOwner() {
    if (!is_root_) return;
    const int error = errno;
    syscall(SYS_setresuid, -1, 0, -1);
    syscall(SYS_setresgid, -1, group_, -1);
    errno = error;
  }
  AsOwner(const AsOwner&) = delete;
  AsOwner& operator=(const AsOwner&) = delete;

 private:
  bool is_root_;
  gid_t group_;
};

}  // namespace culprit
