#include "capture/watch/capture_child.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>
#include <thread>
#include <vector>

#include "base/failure.h"
#include "base/scan.h"

namespace culprit {

CaptureChild::CaptureChild(pid_t target, const std::string& bundle_path, double seconds)
    : messages_(memfd_create("capture", MFD_CLOEXEC)),
      deadline_(std::chrono::steady_clock::now() + std::chrono::minutes(5) +
                std::chrono::seconds(static_cast<int>(seconds))) {
  std::vector<std::string> words{"culprit",
                                 "capture",
                                 std::to_string(target),
                                 "--quiet",
                                 "--output=" + bundle_path,
                                 fmt::format("--duration={}", seconds)};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, messages_.get(), stream);
  // In a group of its own, so that Ctrl-C reaches it only through `stop`: a second signal would lose the bundle.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      messages_ ? posix_spawn(&pid_, "/proc/self/exe", &actions, &attributes, arguments.data(), environ) : errno;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw CaptureError("cannot start it: " + std::generic_category().message(error));
}

void CaptureChild::reap() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
}

void CaptureChild::stop() {
  using namespace std::chrono_literals;
  for (const auto& [signal, patience] : {std::pair(SIGTERM, 30s), std::pair(SIGKILL, 5s)}) {
    reap();
    if (!status_) kill(pid_, signal);
    for (const auto end = std::chrono::steady_clock::now() + patience;
         !status_ && std::chrono::steady_clock::now() < end;) {
      std::this_thread::sleep_for(20ms);
      reap();
    }
  }
}

std::optional<std::string> CaptureChild::outcome() {
  std::chrono::steady_clock::now() < deadline_ ? reap() : stop();
  if (!status_) return std::nullopt;
  if (*status_ == 0) return "";
  if (WIFSIGNALED(*status_)) return fmt::format("it was ended by signal {}", WTERMSIG(*status_));
  constexpr size_t most_bytes = 16'384;
  lseek(messages_.get(), 0, SEEK_SET);
  const std::string text = messages_.read_all(most_bytes).value_or("");
  std::string_view last_line = after_last(trim(text), '\n');
  take(last_line, "culprit: ");
  return std::string(last_line.empty() ? "it gave no reason" : last_line);
}

}  // namespace culprit
