#include <fmt/core.h>

#include "base/scan.h"
#include "base/secrets.h"
#include "capture/capture.h"
#include "capture/cgroup.h"

namespace culprit {
namespace {

// As `grep -H .` would print it.
std::string labelled_lines(std::string_view path, std::string_view text) {
  std::string lines;
  while (!text.empty()) lines += fmt::format("{}:{}\n", path, take_field(text, '\n'));
  return lines;
}

std::string host_file(const char* path) { return labelled_lines(path, read_host_file(path)); }

std::string task_lines(const Target& target, bool is_nested) {
  std::string lines;
  for (const int id : target.numbers_in("task")) {
    const auto read = [&](std::string_view name) {
      return target.read(fmt::format("task/{}/{}", id, name)).value_or("");
    };
    const std::string inner_id =
        is_nested ? std::string(after_last(status_field(read("status"), "NSpid"), '\t')) : std::to_string(id);
    std::string stat(after(read("stat"), " "));
    // It has ended meanwhile.
    if (inner_id.empty() || stat.empty()) continue;
    // A thread's name can hold a line break.
    std::ranges::replace(stat, '\n', ' ');
    if (const std::string_view name = before_last(stat, ')'); may_hold_secret(name))
      stat.replace(0, name.size(), mask_secrets(name));
    const std::string folder = fmt::format("/proc/{}/task/{}/", target.inner_pid(), inner_id);
    lines += fmt::format("{}stat:{} {}\n", folder, inner_id, trim(stat));
    lines += labelled_lines(folder + "schedstat", read("schedstat"));
  }
  return lines;
}

}  // namespace

void sample_os(Capture& capture, const std::string& prefix) {
  const Target& target = capture.target;
  const std::string status = target.read("status").value_or("");
  const std::string folder = fmt::format("/proc/{}/", target.inner_pid());
  std::string text = host_file("/proc/uptime") + host_file("/proc/loadavg") +
                     labelled_lines(folder + "status", status) +
                     labelled_lines(folder + "limits", target.read("limits").value_or(""));
  for (const char* name : {"pids.max", "pids.current", "cpu.max", "cpu.cfs_quota_us", "memory.max", "memory.current",
                           "memory.limit_in_bytes", "memory.usage_in_bytes"}) {
    for (const CgroupFile& file : cgroup_files(target, name)) text += labelled_lines(file.path, file.text);
  }
  // The nearest level with a quota.
  for (const CgroupFile& file : cgroup_files(target, "cpu.stat")) {
    if (leading_integer(after(file.text, "nr_periods ")).value_or(0) == 0) continue;
    text += labelled_lines(file.path, file.text);
    break;
  }
  text += task_lines(target, contains(status_field(status, "NStgid"), "\t"));
  if (!status.empty()) capture.bundle.add(prefix + "proc.txt", text);
}

}  // namespace culprit
