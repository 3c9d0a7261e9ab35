#include "capture/watch/os_gauges.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "base/scan.h"
#include "capture/cgroup.h"
#include "capture/headroom.h"

namespace culprit {
namespace {

std::optional<double> status_bytes(std::string_view status, std::string_view name) {
  const auto kibibytes = leading_decimal(status_field(status, name));
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

// Where there is no limit, the file holds a word or a huge number.
std::optional<double> if_bounded(std::optional<double> limit) { return limit < 1e15 ? limit : std::nullopt; }

std::optional<double> kernel_setting(const std::string& name) {
  return leading_decimal(read_host_file("/proc/sys/" + name));
}

void read_thread_limits(const Target& target, bool is_go, WatchSample& sample) {
  const double threads = sample.highest(Measure::threads).value_or(0);
  sample.set(Measure::threads_cgroup_limit,
             if_bounded(threads + std::max(0.0, spare_in_cgroups(target, "pids.max", "pids.current", {"\n"}))));
  sample.set(Measure::threads_kernel_limit, kernel_setting("kernel/threads-max"));
  sample.set(Measure::threads_pid_limit, kernel_setting("kernel/pid_max"));
  // The stack of a Java thread is two mappings.
  if (const auto mappings = is_go ? std::nullopt : kernel_setting("vm/max_map_count"))
    sample.set(Measure::threads_map_limit, std::floor(*mappings / 2));
  // A program that has more has raised it.
  constexpr double go_default = 10'000;
  if (is_go && threads <= go_default) sample.set(Measure::threads_go_limit, go_default);
}

void read_memory_limits(const Target& target, WatchSample& sample) {
  double least = INFINITY;
  for (const std::string_view name : {"memory.max", "memory.limit_in_bytes"}) {
    for (const CgroupFile& file : cgroup_files(target, name))
      least = std::min(least, leading_decimal(file.text).value_or(INFINITY));
  }
  sample.set(Measure::memory_cgroup_limit, if_bounded(least));
  if (struct sysinfo host{}; sysinfo(&host) == 0)
    sample.set(Measure::memory_host_limit, static_cast<double>(host.totalram) * host.mem_unit);
}

// Of the nearest level that has a quota.
void read_throttling(const Target& target, WatchSample& sample) {
  for (const CgroupFile& file : cgroup_files(target, "cpu.stat")) {
    const auto periods = leading_decimal(after(file.text, "nr_periods "));
    if (periods.value_or(0) == 0) continue;
    sample.set(Measure::quota_periods, periods);
    return sample.set(Measure::throttled_periods, leading_decimal(after(file.text, "nr_throttled ")));
  }
}

}  // namespace

std::optional<uint64_t> stat_number(std::string_view stat, int field) {
  // The name before can hold anything.
  std::string_view rest = after_last(stat, ')');
  for (int skipped = 3; skipped < field; ++skipped) take_word(rest);
  return whole_integer(take_word(rest));
}

double ticks_to_seconds(uint64_t ticks) {
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void read_os_gauges(const Target& target, std::string_view stat, bool is_go, WatchSample& sample) {
  constexpr int user_time = 14;
  constexpr int system_time = 15;
  sample.set(Measure::cpu_seconds,
             ticks_to_seconds(stat_number(stat, user_time).value_or(0) + stat_number(stat, system_time).value_or(0)));
  const std::string status = target.read("status").value_or("");
  sample.set(Measure::threads, leading_decimal(status_field(status, "Threads")));
  sample.set(Measure::resident_bytes, status_bytes(status, "VmRSS"));
  if (const auto anonymous = status_bytes(status, "RssAnon"))
    sample.set(Measure::anonymous_bytes, *anonymous + status_bytes(status, "VmSwap").value_or(0));
  const std::string limits = target.read("limits").value_or("");
  sample.set(Measure::open_files_ulimit, leading_decimal(after(limits, "Max open files")));
  // It does not bind root, and a process can give that up at any time.
  if (leading_integer(status_field(status, "Uid")) != 0U)
    sample.set(Measure::threads_ulimit, leading_decimal(after(limits, "Max processes")));
  read_thread_limits(target, is_go, sample);
  read_memory_limits(target, sample);
  read_throttling(target, sample);
}

std::optional<double> count_open_files(const Target& target) {
  const Descriptor folder = target.open("fd");
  struct stat status {};
  if (!folder || fstat(folder.get(), &status) != 0) return std::nullopt;
  // From Linux 6.2, the size of the folder is their number.
  if (status.st_size > 0) return static_cast<double>(status.st_size);
  // There can be a million, so their names are not kept.
  size_t entries = 0;
  std::vector<char> block(size_t{32} << 10U);
  for (ssize_t size = 0; (size = getdents64(folder.get(), block.data(), block.size())) > 0;) {
    for (ssize_t at = 0; at < size; ++entries) at += reinterpret_cast<const dirent64*>(block.data() + at)->d_reclen;
  }
  return entries >= 2 ? std::optional(static_cast<double>(entries - 2)) : std::nullopt;
}

}  // namespace culprit
