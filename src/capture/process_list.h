#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/target.h"

namespace culprit {

struct ListedProcess {
  pid_t pid = 0;
  std::optional<pid_t> inner_pid;  // in a container
  std::string user;
  std::string runtime;  // `JVM 21.0.4`, `Go 1.22.1`
  uint64_t threads = 0;
  double resident_bytes = 0;
  double uptime_seconds = 0;
  std::string program;  // the main class, jar or binary, without its arguments
};

struct ProcessList {
  std::vector<ListedProcess> processes;
  size_t hidden = 0;  // of any kind, that may not be looked at
};

// The JVM and Go processes, by id.
ProcessList list_processes();

// The main class, jar or module in the arguments of `java`, which are separated by zero bytes.
std::string java_program_in(std::string_view command_line);

}  // namespace culprit
