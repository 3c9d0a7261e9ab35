// The process under examination, as /proc shows it.
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/descriptor.h"

namespace culprit {

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool is_executable = false;
  std::string path;  // ends with ` (deleted)` once the file is gone
};

// It holds the folder of the process open, so it never reaches a later process with the same id: every call then fails.
class Target {
 public:
  // Throws CaptureError when there is no such process. The id of a thread stands for its process.
  explicit Target(pid_t pid);

  [[nodiscard]] pid_t pid() const { return pid_; }
  // The id that the process has for itself, inside its container.
  [[nodiscard]] pid_t inner_pid() const { return inner_pid_; }
  [[nodiscard]] uid_t user() const { return user_; }
  [[nodiscard]] gid_t group() const { return group_; }
  // Since 1970, to a few milliseconds.
  [[nodiscard]] double start_time() const;
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] double threads() const;
  // False for a zombie too.
  [[nodiscard]] bool is_alive() const;
  // By a signal, a debugger or its cgroup's freezer.
  [[nodiscard]] bool is_stopped() const;
  // The first thread whose name starts like this. The kernel keeps 15 bytes of it.
  [[nodiscard]] std::optional<pid_t> task_named(std::string_view name) const;

  // A file of /proc/PID, such as `task/12/stat`.
  [[nodiscard]] Descriptor open(const std::string& name, int flags = O_RDONLY) const;
  [[nodiscard]] std::optional<std::string> read(const std::string& name) const { return open(name).read_all(); }
  // Where a link of /proc/PID points, such as `fd/3`; empty if that cannot be told.
  [[nodiscard]] std::string link(const std::string& name) const;
  // The numbers in a folder of /proc/PID, such as `task` or `fd`, in order.
  [[nodiscard]] std::vector<int> numbers_in(const std::string& folder) const;
  [[nodiscard]] std::vector<Mapping> mappings() const;

  // A path as the process sees it. No link leads out of its root. A relative path starts at its working folder.
  [[nodiscard]] Descriptor open_in_root(const std::string& path, int flags, mode_t mode = 0) const;
  // The same for reading, and only if it is a regular file: opening a device or a pipe can act or block.
  [[nodiscard]] Descriptor open_regular(const std::string& path) const;
  // The file behind a mapping, where possible even after it was deleted or replaced.
  [[nodiscard]] Descriptor open_mapped(const Mapping& mapping) const;

  [[nodiscard]] bool send(int signal) const;

  // Throws CaptureError for an action on the process that has just failed, by `errno`: `read the memory of`.
  [[noreturn]] void fail_to(std::string_view action) const;

 private:
  Descriptor folder_;
  pid_t pid_;
  pid_t inner_pid_ = 0;
  uid_t user_ = 0;
  gid_t group_ = 0;
};

// The value of a line of a `status` file, such as `State`.
std::string_view status_field(std::string_view status, std::string_view name);

// Opens for reading what was opened with `O_PATH`, if it is a regular file.
Descriptor reopen_regular(const Descriptor& path);

// The names in a folder.
std::vector<std::string> names_in(const Descriptor& folder);

}  // namespace culprit
