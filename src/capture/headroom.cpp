#include "capture/headroom.h"

#include <fmt/core.h>
#include <sched.h>

#include <cmath>

#include "base/scan.h"
#include "capture/cgroup.h"

namespace culprit {
namespace {

// `max` and `unlimited` are no numbers.
double limit_in(std::string_view text) { return leading_decimal(text).value_or(INFINITY); }

double threads_of_user(uid_t user) {
  double threads = 0;
  for (const std::string& name : names_in(Descriptor(open("/proc", O_PATH | O_CLOEXEC)))) {
    const std::string status = whole_integer(name) ? read_host_file(fmt::format("/proc/{}/status", name)) : "";
    if (leading_integer(status_field(status, "Uid")) == user)
      threads += leading_decimal(status_field(status, "Threads")).value_or(0);
  }
  return threads;
}

}  // namespace

double spare_in_cgroups(const Target& target, std::string_view limit_name, std::string_view use_name,
                        std::initializer_list<std::string_view> labels) {
  double spare = INFINITY;
  const std::vector<CgroupFile> uses = cgroup_files(target, use_name);
  for (const CgroupFile& limit : cgroup_files(target, limit_name)) {
    for (const CgroupFile& use : uses) {
      if (before_last(use.path, '/') != before_last(limit.path, '/')) continue;
      double left = limit_in(limit.text);
      for (const std::string_view label : labels) left -= leading_decimal(after("\n" + use.text, label)).value_or(0);
      spare = std::min(spare, left);
    }
  }
  return spare;
}

double spare_threads(const Target& target) {
  const std::string limits = target.read("limits").value_or("");
  const double on_host = leading_decimal(after(read_host_file("/proc/loadavg"), "/")).value_or(0);
  const double of_user = target.user() == 0 ? INFINITY : limit_in(after(limits, "Max processes"));
  // A thread's stack is two mappings, and about a megabyte of addresses.
  const auto mappings = static_cast<double>(std::ranges::count(target.read("maps").value_or(""), '\n'));
  const double mapped_kibibytes =
      leading_decimal(status_field(target.read("status").value_or(""), "VmSize")).value_or(0);
  return std::min({spare_in_cgroups(target, "pids.max", "pids.current", {"\n"}),
                   of_user > on_host + 100 ? of_user - on_host : of_user - threads_of_user(target.user()),
                   limit_in(read_host_file("/proc/sys/kernel/threads-max")) - on_host,
                   limit_in(read_host_file("/proc/sys/kernel/pid_max")) - 300 - on_host,
                   (limit_in(read_host_file("/proc/sys/vm/max_map_count")) - mappings) / 2,
                   (limit_in(after(limits, "Max address space")) / 1024 - mapped_kibibytes) / 2048});
}

double usable_cores(const Target& target) {
  cpu_set_t allowed{};
  double cores = sched_getaffinity(target.pid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const CgroupFile& file : cgroup_files(target, "cpu.max"))
    cores = std::min(cores, limit_in(file.text) / leading_decimal(after(file.text, " ")).value_or(1));
  constexpr double usual_period = 100'000;
  for (const CgroupFile& file : cgroup_files(target, "cpu.cfs_quota_us"))
    cores = std::min(cores, limit_in(file.text) / usual_period);
  return cores;
}

double spare_memory_bytes(const Target& target) {
  return std::min(spare_in_cgroups(target, "memory.max", "memory.stat", {"\nanon ", "\nshmem "}),
                  spare_in_cgroups(target, "memory.limit_in_bytes", "memory.stat", {"\ntotal_rss ", "\ntotal_shmem "}));
}

}  // namespace culprit
