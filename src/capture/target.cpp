#include "capture/target.h"

#include <dirent.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <climits>
#include <csignal>
#include <memory>
#include <system_error>

#include "base/failure.h"
#include "base/scan.h"
#include "capture/cgroup.h"

namespace culprit {
namespace {

Descriptor open_process_folder(pid_t pid) {
  return Descriptor(open(fmt::format("/proc/{}", pid).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// The effective id, which is the second of four.
uint32_t effective_id(std::string_view ids) {
  take_word(ids);
  return whole_integer<uint32_t>(take_word(ids)).value_or(0);
}

// Counted from the state, which follows the name in brackets.
constexpr size_t user_time_field = 11;
constexpr size_t start_field = 19;

double seconds_in_stat(const Target& target, size_t field) {
  const std::string stat = target.read("stat").value_or("");
  const auto fields = split_words(after_last(stat, ')'));
  const double ticks = fields.size() > field ? leading_decimal(fields[field]).value_or(0) : 0;
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

// For kernels before 5.6, and sandboxes that forbid `openat2`: follows no link at all.
Descriptor open_without_links(Descriptor folder, std::string_view path, int flags, mode_t mode) {
  for (;;) {
    const std::string step(take_field(path, '/'));
    if (step == "..") return errno = EXDEV, Descriptor();
    if (path.empty())
      return Descriptor(openat(folder.get(), step.empty() ? "." : step.c_str(), flags | O_NOFOLLOW, mode));
    if (!step.empty()) folder = Descriptor(openat(folder.get(), step.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!folder) return folder;
  }
}

}  // namespace

Target::Target(pid_t pid) : folder_(open_process_folder(pid)), pid_(pid) {
  const std::string status = read("status").value_or("");
  const auto process = whole_integer<pid_t>(status_field(status, "Tgid"));
  if (!process)
    throw CaptureError(fmt::format("there is no process {}; `culprit ps` lists those that it can see", pid));
  if (*process != pid) folder_ = open_process_folder(pid_ = *process);
  inner_pid_ = whole_integer<pid_t>(after_last(status_field(status, "NStgid"), '\t')).value_or(pid_);
  user_ = effective_id(status_field(status, "Uid"));
  group_ = effective_id(status_field(status, "Gid"));
}

double Target::start_time() const {
  const auto seconds_on = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) + seconds_in_stat(*this, start_field);
}

double Target::cpu_seconds() const {
  return seconds_in_stat(*this, user_time_field) + seconds_in_stat(*this, user_time_field + 1);
}

double Target::threads() const {
  return leading_decimal(status_field(read("status").value_or(""), "Threads")).value_or(0);
}

bool Target::is_alive() const {
  const std::string status = read("status").value_or("");
  const std::string_view state = status_field(status, "State");
  // The first thread can end before the others.
  return !state.empty() && (!contains("ZX", state.substr(0, 1)) || status_field(status, "Threads") != "1");
}

Descriptor Target::open(const std::string& name, int flags) const {
  return Descriptor(openat(folder_.get(), name.c_str(), flags | O_CLOEXEC));
}

std::string Target::link(const std::string& name) const {
  std::string path(PATH_MAX, '\0');
  path.resize(
      static_cast<size_t>(std::max<ssize_t>(0, readlinkat(folder_.get(), name.c_str(), path.data(), PATH_MAX))));
  return path;
}

std::vector<int> Target::numbers_in(const std::string& folder) const {
  std::vector<int> numbers;
  for (const std::string& name : names_in(open(folder))) {
    if (const auto number = whole_integer<int>(name)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<Mapping> Target::mappings() const {
  std::vector<Mapping> all;
  const std::string maps = read("maps").value_or("");
  for (std::string_view rest = maps; !rest.empty();) {
    std::string_view line = take_field(rest, '\n');
    Mapping& mapping = all.emplace_back();
    mapping.start = leading_integer(take_field(line, '-'), 16).value_or(0);
    mapping.end = leading_integer(take_word(line), 16).value_or(0);
    mapping.is_executable = contains(take_word(line), "x");
    mapping.offset = leading_integer(take_word(line), 16).value_or(0);
    take_word(line);
    take_word(line);
    mapping.path = trim(line);
  }
  return all;
}

Descriptor Target::open_in_root(const std::string& path, int flags, mode_t mode) const {
  const std::string whole = path.starts_with('/') ? path : link("cwd") + "/" + path;
  Descriptor root = open("root", O_PATH);
  if (!root) return root;
  open_how how{static_cast<uint64_t>(flags | O_CLOEXEC), mode, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  Descriptor file(static_cast<int>(syscall(SYS_openat2, root.get(), whole.c_str(), &how, sizeof how)));
  if (file || (errno != ENOSYS && errno != EPERM)) return file;
  return open_without_links(std::move(root), whole, flags | O_CLOEXEC, mode);
}

Descriptor Target::open_regular(const std::string& path) const { return reopen_regular(open_in_root(path, O_PATH)); }

Descriptor Target::open_mapped(const Mapping& mapping) const {
  // Only an administrator may open these.
  Descriptor file = reopen_regular(open(fmt::format("map_files/{:x}-{:x}", mapping.start, mapping.end), O_PATH));
  return file ? std::move(file) : open_regular(mapping.path);
}

bool Target::is_stopped() const {
  const auto says = [&](std::string_view name, std::string_view text) {
    return std::ranges::any_of(cgroup_files(*this, name),
                               [&](const CgroupFile& file) { return file.text.starts_with(text); });
  };
  return contains_any(status_field(read("status").value_or(""), "State"), {"stopped", "tracing stop"}) ||
         says("cgroup.freeze", "1") || says("freezer.state", "FROZEN");
}

std::optional<pid_t> Target::task_named(std::string_view name) const {
  // A runtime's own threads come early, unless ids have wrapped around.
  std::vector<int> ids = numbers_in("task");
  std::rotate(ids.begin(), std::ranges::lower_bound(ids, pid_), ids.end());
  const auto found = std::ranges::find_if(
      ids, [&](int id) { return read(fmt::format("task/{}/comm", id)).value_or("").starts_with(name); });
  return found == ids.end() ? std::nullopt : std::optional(*found);
}

bool Target::send(int signal) const {
  if (syscall(SYS_pidfd_send_signal, folder_.get(), signal, nullptr, 0) == 0) return true;
  return is_alive() && kill(pid_, signal) == 0;
}

void Target::fail_to(std::string_view action) const {
  const int error = errno;
  if (!is_alive()) throw CaptureError(fmt::format("process {} has ended", pid_));
  const bool is_denied = error == EACCES || error == EPERM;
  throw CaptureError(fmt::format(
      "cannot {} process {}: {}{}", action, pid_, std::generic_category().message(error),
      !is_denied           ? ""
      : geteuid() != user_ ? fmt::format("; run as its user ({}) or as root, and in a container with SYS_PTRACE", user_)
                           : "; run as root, and in a container with SYS_PTRACE, or set kernel.yama.ptrace_scope=0"));
}

std::string_view status_field(std::string_view status, std::string_view name) {
  while (!status.empty()) {
    if (std::string_view line = take_field(status, '\n'); take(line, name) && take(line, ":")) return trim(line);
  }
  return {};
}

Descriptor reopen_regular(const Descriptor& path) {
  struct stat status {};
  if (!path || fstat(path.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  // A lease on the file would hold up an open that may block.
  return Descriptor(open(fmt::format("/proc/self/fd/{}", path.get()).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::vector<std::string> names_in(const Descriptor& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(
      fdopendir(openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)), closedir);
  if (entries == nullptr) return names;
  while (const dirent* entry = readdir(entries.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is not shared
    if (!is_one_of(entry->d_name, {".", ".."})) names.emplace_back(entry->d_name);
  }
  return names;
}

}  // namespace culprit
