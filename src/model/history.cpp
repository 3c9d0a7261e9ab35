#include "model/history.h"

#include "base/wording.h"

namespace culprit {
namespace {

constexpr auto measure_table = std::to_array<MeasureInfo>({
    {Measure::threads, MeasureKind::level, "threads", "threads"},
    {Measure::open_files, MeasureKind::level, "open_files", "open files"},
    {Measure::resident_bytes, MeasureKind::level, "resident_bytes", "resident memory"},
    {Measure::anonymous_bytes, MeasureKind::level, "anonymous_bytes", "anonymous memory"},
    {Measure::heap_committed_bytes, MeasureKind::level, "heap_committed_bytes", "committed heap"},
    {Measure::heap_old_bytes, MeasureKind::level, "heap_old_bytes", "old generation"},
    {Measure::heap_live_bytes, MeasureKind::level, "heap_live_bytes", "heap after collection"},
    {Measure::metaspace_bytes, MeasureKind::level, "metaspace_bytes", "metaspace"},
    {Measure::classes, MeasureKind::level, "classes", "classes"},
    {Measure::paused_share, MeasureKind::level, "paused_share", "share of time paused"},

    {Measure::cpu_seconds, MeasureKind::total, "cpu_seconds", "CPU time"},
    {Measure::gc_seconds, MeasureKind::total, "gc_seconds", "time in GC pauses"},
    {Measure::full_gcs, MeasureKind::total, "full_gcs", "full collections"},
    {Measure::safepoints, MeasureKind::total, "safepoints", "safepoints"},
    {Measure::safepoint_seconds, MeasureKind::total, "safepoint_seconds", "time at safepoints"},
    {Measure::reaching_seconds, MeasureKind::total, "reaching_seconds", "time to reach safepoints"},
    {Measure::quota_periods, MeasureKind::total, "quota_periods", "periods of the CPU limit"},
    {Measure::throttled_periods, MeasureKind::total, "throttled_periods", "throttled periods"},

    {Measure::threads_ulimit, MeasureKind::limit, "threads_ulimit", "ulimit -u", Measure::threads},
    {Measure::threads_cgroup_limit, MeasureKind::limit, "threads_cgroup_limit", "pids.max", Measure::threads},
    {Measure::threads_kernel_limit, MeasureKind::limit, "threads_kernel_limit", "kernel.threads-max", Measure::threads},
    {Measure::threads_pid_limit, MeasureKind::limit, "threads_pid_limit", "kernel.pid_max", Measure::threads},
    {Measure::threads_map_limit, MeasureKind::limit, "threads_map_limit", "vm.max_map_count", Measure::threads},
    {Measure::threads_go_limit, MeasureKind::limit, "threads_go_limit", "SetMaxThreads", Measure::threads},
    {Measure::open_files_ulimit, MeasureKind::limit, "open_files_ulimit", "ulimit -n", Measure::open_files},
    {Measure::memory_cgroup_limit, MeasureKind::limit, "memory_cgroup_limit", "memory.max", Measure::resident_bytes},
    {Measure::memory_host_limit, MeasureKind::limit, "memory_host_limit", "MemTotal", Measure::resident_bytes},
    {Measure::heap_limit, MeasureKind::limit, "heap_limit", "-Xmx", Measure::heap_live_bytes},
    {Measure::metaspace_limit, MeasureKind::limit, "metaspace_limit", "MaxMetaspaceSize", Measure::metaspace_bytes},
});
static_assert(measure_table.size() == measure_count &&
              std::ranges::is_sorted(measure_table, {}, &MeasureInfo::measure));

// No sample gets longer than its age divided by `fineness`, so each doubling of age costs about that many. They are
// merged within cells of a power of two seconds, which nest: what was merged once never straddles a later cell.
void coarsen_samples(std::vector<WatchSample>& samples, double fineness) {
  if (samples.empty()) return;
  const double now = samples.back().seconds.high;
  size_t kept = 0;
  for (size_t next = 1; next < samples.size(); ++next) {
    const double age = now - samples[next].seconds.high;
    const double cell = age > 0 ? std::ldexp(1.0, std::ilogb(age / fineness)) : 0;
    if (cell > 0 && std::floor(samples[kept].seconds.low / cell) == std::floor(samples[next].seconds.high / cell)) {
      samples[kept].absorb(samples[next]);
    } else if (++kept != next) {
      samples[kept] = std::move(samples[next]);
    }
  }
  samples.resize(kept + 1);
}

}  // namespace

std::span<const MeasureInfo> all_measures() { return measure_table; }

const MeasureInfo& info_of(Measure measure) { return measure_table.at(static_cast<size_t>(measure)); }

const MeasureInfo* find_measure(std::string_view key) {
  const auto* found = std::ranges::find(measure_table, key, &MeasureInfo::key);
  return found != measure_table.end() ? found : nullptr;
}

std::string format_measure(Measure measure, double value) {
  const std::string_view key = info_of(info_of(measure).bounds.value_or(measure)).key;
  if (key.ends_with("_bytes")) return format_bytes(value);
  if (key.ends_with("_seconds")) return format_duration(value);
  return key.ends_with("_share") ? format_share(value)
                                 : format_count(static_cast<size_t>(std::clamp(value, 0.0, 1e18)));
}

const FamilyCount* WatchSample::family(std::string_view name) const {
  const auto found = std::ranges::find(families, name, &FamilyCount::name);
  return found != families.end() ? &*found : nullptr;
}

std::optional<Limit> WatchSample::limit_on(Measure measure) const {
  std::optional<Limit> tightest;
  for (const MeasureInfo& info : measure_table) {
    const auto value = info.bounds == measure ? highest(info.measure) : std::nullopt;
    if (value > 0.0 && (!tightest || *value < tightest->value)) tightest = {info.measure, *value};
  }
  return tightest;
}

void WatchSample::absorb(const WatchSample& later) {
  seconds.widen(later.seconds);
  for (size_t index = 0; index < measure_count; ++index) measures.at(index).widen(later.measures.at(index));
  const FamilyCount absent;
  for (FamilyCount& own : families) {
    const FamilyCount* found = later.family(own.name);
    const FamilyCount& other = found != nullptr ? *found : absent;
    own.low = std::min(own.low, other.low);
    own.high = std::max(own.high, other.high);
    own.pools = std::min(own.pools, other.pools);
    own.ended += std::min(other.ended, UINT32_MAX - own.ended);
  }
  for (const FamilyCount& other : later.families) {
    if (family(other.name) == nullptr)
      families.push_back({.name = other.name, .high = other.high, .ended = other.ended});
  }
  keep_largest_families();
}

void WatchSample::keep_largest_families() {
  constexpr size_t most_families = 24;
  // By both ends, so that neither passing bursts nor standing pools can crowd all of the others out.
  const auto weight = [](const FamilyCount& count) { return uint64_t{count.low} * 4 + count.high; };
  std::ranges::sort(families, [&](const FamilyCount& left, const FamilyCount& right) {
    return weight(left) != weight(right) ? weight(left) > weight(right) : left.name < right.name;
  });
  families.resize(std::min(families.size(), most_families));
  families.shrink_to_fit();
}

void coarsen(History& history) {
  std::vector<WatchedRun>& runs = history.runs;
  // A crash loop must not push out the long run that shows why it began.
  constexpr size_t most_runs = 8;
  constexpr std::ptrdiff_t latest_runs = 3;
  while (runs.size() > most_runs)
    runs.erase(std::ranges::min_element(runs.begin(), runs.end() - latest_runs, {}, &WatchedRun::span_seconds));
  constexpr double fineness = 48;
  constexpr double earlier_fineness = 12;
  for (WatchedRun& run : runs) {
    const bool is_latest = &run == &runs.back();
    coarsen_samples(run.samples, is_latest ? fineness : earlier_fineness);
    if (!is_latest) run.samples.shrink_to_fit();
  }
}

}  // namespace culprit
