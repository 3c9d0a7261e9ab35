#include "capture/watch/sampler.h"

#include <fmt/core.h>

#include <thread>

#include "base/failure.h"
#include "base/scan.h"
#include "base/secrets.h"
#include "capture/cgroup.h"
#include "capture/jvm/perf_file.h"
#include "capture/watch/os_gauges.h"
#include "formats/java/java_version.h"

namespace culprit {
namespace {

double clock_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

RunIdentity identity_of(const Target& target) {
  constexpr int start_time = 22;
  const auto ticks = stat_number(target.read("stat").value_or(""), start_time);
  if (!ticks) target.fail_to("look at");
  return {std::string(trim(read_host_file("/proc/sys/kernel/random/boot_id"))), static_cast<uint32_t>(target.pid()),
          *ticks};
}

}  // namespace

Sampler::Sampler(const Target& target, FamilyNamer namer, SymbolTable& symbols)
    : target_(target),
      symbols_(symbols),
      kind_(runtime_of(target)),
      run_{.identity = identity_of(target)},
      census_(std::move(namer)) {
  // After `java ... &`, the launcher has not yet loaded the JVM.
  constexpr double launch_seconds = 3;
  while (kind_ == RuntimeKind::other && age_seconds() < launch_seconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    kind_ = runtime_of(target);
  }
  run_.program = mask_secrets(trim(target.read("comm").value_or("")));
  if (has_ended()) throw CaptureError(fmt::format("process {} has ended", target.pid()));
  if (kind_ == RuntimeKind::other) {
    throw CaptureError(
        fmt::format("process {} ({}) is neither a JVM nor a Go program; `culprit ps` lists those that are",
                    target.pid(), run_.program));
  }
  run_.runtime.is_go = kind_ == RuntimeKind::go;
  run_.start_time = {clock_seconds(CLOCK_REALTIME) - age_seconds(), true};
  if (kind_ == RuntimeKind::hotspot) perf_file_ = open_perf_file(target);
}

double Sampler::age_seconds() const {
  return clock_seconds(CLOCK_BOOTTIME) - ticks_to_seconds(run_.identity.start_ticks);
}

// A watcher that has run out of descriptors or memory cannot tell.
bool Sampler::has_ended() const {
  return target_.open("status") ? !target_.is_alive() : errno == ESRCH || errno == ENOENT;
}

std::optional<std::string> Sampler::read_counters() {
  // The file is made while the JVM starts, or never.
  if (kind_ == RuntimeKind::hotspot && !perf_file_ && age_seconds() < seconds_per_minute)
    perf_file_ = open_perf_file(target_);
  return perf_file_ ? read_perf_file(perf_file_) : std::nullopt;
}

std::optional<WatchSample> Sampler::take() {
  const double age = std::floor(1000 * std::max(age_seconds(), 0.0)) / 1000;
  WatchSample sample{.seconds = {age, age}};
  read_os_gauges(target_, target_.read("stat").value_or(""), run_.runtime.is_go, sample);
  if (const auto bytes = read_counters()) {
    const PerfCounters counters(*bytes);
    jvm_.read(counters, sample);
    constexpr size_t longest_version = 64;
    if (run_.runtime.version.empty())
      run_.runtime = java_runtime(counters.text("java.property.java.vm.version").substr(0, longest_version), symbols_);
  }
  for (FamilyCount& family : families_) family.ended = 0;
  counting_.spend_on([&] {
    if (auto families = census_.take(target_)) families_ = std::move(*families);
    open_files_ = count_open_files(target_);
  });
  sample.set(Measure::open_files, open_files_);
  sample.families = families_;
  sample.keep_largest_families();
  return sample[Measure::threads] && target_.is_alive() ? std::optional(std::move(sample)) : std::nullopt;
}

}  // namespace culprit
