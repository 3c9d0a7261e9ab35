#include "capture/jvm/attach.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "base/scan.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "capture/as_owner.h"
#include "capture/capture.h"
#include "capture/clock.h"
#include "capture/headroom.h"
#include "capture/janitor.h"
#include "capture/jvm/perf_file.h"

namespace culprit {
namespace {

// Containers that share /tmp number their JVMs alike, so the socket counts only if this process is behind it.
Descriptor connect_to_listener(const Target& target) {
  const Descriptor place =
      target.open_in_root(fmt::format("/tmp/.java_pid{}", target.inner_pid()), O_PATH | O_NOFOLLOW);
  if (struct stat status{}; !place || fstat(place.get(), &status) != 0 || !S_ISSOCK(status.st_mode)) return {};
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}", place.get());
  const AsOwner owner(target);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  ucred peer{};
  socklen_t size = sizeof peer;
  // NOLINTNEXTLINE(*-reinterpret-cast): the socket interface asks for it
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (errno == EAGAIN) throw StepError("the JVM has a queue of requests that it does not answer");
    return {};
  }
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != target.pid())
    throw StepError("another process has taken the name of its attach socket in /tmp");
  return connection;
}

// SIGQUIT ends a JVM that is still starting or runs with -Xrs, and means something else to a program that embeds one.
void check_that_signal_is_safe(const Target& target) {
  const std::string status = target.read("status").value_or("");
  const std::string bytes = read_perf_file(target).value_or("");
  const PerfCounters counters(bytes);
  const std::string options = fmt::format("{} {} {}", counters.text("java.rt.vmArgs"),
                                          target.read("cmdline").value_or(""), target.read("environ").value_or(""));
  // The signal would then only print a thread dump into the program's output.
  if (bytes.empty() ? contains(options, "-XX:+DisableAttachMechanism")
                    : counters.text("sun.rt.jvmCapabilities").starts_with('0'))
    throw StepError("it runs with `-XX:+DisableAttachMechanism`");
  // The JVM exits if it cannot start the thread that listens. A leak may take the last few meanwhile.
  constexpr double fewest_spare_threads = 8;
  if (spare_threads(target) < fewest_spare_threads)
    throw StepError(
        "it is at its limit of threads, where attaching would end it; raise `pids.max` or `ulimit -u` a little first");
  const uint64_t caught = leading_integer(status_field(status, "SigCgt"), 16).value_or(0);
  // Before 8u222 the kernel is not told the names of threads.
  const bool has_dispatcher = target.task_named("Signal Dispatch") ||
                              (counters.count("sun.rt.vmInitDoneTime") > 0 && !target.task_named("VM Thread") &&
                               !contains_any(options, {"-Xrs", "+ReduceSignalUsage"}));
  if ((caught >> (SIGQUIT - 1U) & 1U) == 0 || !has_dispatcher)
    throw StepError("it does not listen, and SIGQUIT could end it: it is still starting, or runs with `-Xrs`");
}

}  // namespace

void start_listener(const Target& target, const Patience& patience) {
  if (target.is_stopped())
    throw StepError(
        fmt::format("it is stopped; `kill -CONT {}` lets it go on, unless its container is paused", target.pid()));
  if (connect_to_listener(target)) return;
  check_that_signal_is_safe(target);
  const Descriptor folder = target.open_in_root("/tmp", O_PATH | O_DIRECTORY);
  const std::string trigger = fmt::format(".attach_pid{}", target.inner_pid());
  const Janitor janitor([&] {
    const AsOwner owner(target);
    unlinkat(folder.get(), trigger.c_str(), 0);
  });
  {
    const AsOwner owner(target);
    // The JVM ignores one that another user has left.
    unlinkat(folder.get(), trigger.c_str(), 0);
    if (!Descriptor(openat(folder.get(), trigger.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR)))
      throw StepError("attaching needs its /tmp, which cannot be written: " + std::generic_category().message(errno));
  }
  if (!target.send(SIGQUIT)) target.fail_to("signal");
  const Stopwatch waited;
  while (!connect_to_listener(target)) {
    if (!patience(waited.seconds()))
      throw StepError(fmt::format("it did not begin to listen within {}, as when its heap is full",
                                  format_duration(waited.seconds())));
    std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(waited.seconds() / 4, 5e-4, 0.05)));
  }
}

std::string ask_jvm(const Target& target, const AttachRequest& request, const Patience& patience) {
  const Descriptor connection = connect_to_listener(target);
  const std::string message =
      fmt::format("1{0}{1}{0}{2}{0}{3}{0}{0}", '\0', request.command, request.argument, request.second_argument);
  if (send(connection.get(), message.data(), message.size(), MSG_NOSIGNAL) != std::ssize(message))
    throw StepError("the JVM no longer listens");
  constexpr size_t most_bytes = size_t{1} << 30U;
  constexpr size_t block_bytes = size_t{1} << 16U;
  constexpr int poll_milliseconds = 50;
  const Stopwatch waited;
  std::string answer;
  for (ssize_t size = -1; size != 0;) {
    if (!patience(waited.seconds()))
      throw StepError("the JVM did not answer within " + format_duration(waited.seconds()));
    if (answer.size() > most_bytes) throw StepError("the answer is longer than " + format_bytes(most_bytes));
    if (pollfd wanted{connection.get(), POLLIN, 0}; poll(&wanted, 1, poll_milliseconds) <= 0) continue;
    const size_t known = answer.size();
    answer.resize(known + block_bytes);
    size = read(connection.get(), answer.data() + known, block_bytes);
    if (size < 0 && errno != EAGAIN && errno != EINTR) size = 0;
    answer.resize(known + static_cast<size_t>(std::max<ssize_t>(size, 0)));
  }
  if (answer.empty()) {
    // If the JVM is ending, this gives it the time to, and the question then throws.
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    patience(waited.seconds());
    throw StepError("the JVM hung up without an answer; it takes requests only from its own user and group");
  }
  const std::string_view output = after(answer, "\n");
  if (!answer.starts_with("0\n")) throw StepError("the JVM refused: " + first_words_of(output));
  return answer.erase(0, 2);
}

std::string first_words_of(std::string_view output) {
  constexpr size_t most_bytes = 160;
  std::string words(trim(output).substr(0, 4 * most_bytes));
  std::ranges::replace(words, '\n', ' ');
  return words.empty() ? "nothing" : code(shortened(mask_secrets(words), most_bytes));
}

}  // namespace culprit
