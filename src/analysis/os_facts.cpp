#include "analysis/os_facts.h"

#include <algorithm>

namespace culprit {
namespace {

std::optional<double> seconds_between(const OsSample& first, const OsSample& later) {
  const auto then = std::ranges::find(first.gauges, GaugeKind::host_uptime_seconds, &Gauge::kind);
  const auto now = std::ranges::find(later.gauges, GaugeKind::host_uptime_seconds, &Gauge::kind);
  if (then != first.gauges.end() && now != later.gauges.end()) return now->value - then->value;
  if (!first.time_of_day_seconds || !later.time_of_day_seconds) return std::nullopt;
  const double seconds = *later.time_of_day_seconds - *first.time_of_day_seconds;
  const bool passes_midnight = seconds < -seconds_per_day / 2;
  return passes_midnight ? seconds + seconds_per_day : seconds;
}

}  // namespace

OsFacts::OsFacts(const Process& process) : process_(process) {
  HashMap<EvidenceKind, const OsSample*> first_of_kind;
  for (const OsSample* sample : process.os_samples) {
    if (sample->tasks.empty()) continue;
    add_births(*sample);
    add_cpu_use(*sample, first_of_kind.emplace(sample->kind, sample).first->second);
  }
}

void OsFacts::add_births(const OsSample& sample) {
  std::optional<double> first;
  std::optional<double> last;
  for (const Task& task : sample.tasks) {
    if (!task.start_seconds) continue;
    first = std::min(first.value_or(*task.start_seconds), *task.start_seconds);
    last = std::max(last, task.start_seconds);
  }
  // /proc is exact, so it is not overwritten by `ps`.
  if (!first || !last || sample.tasks.size() < 2 || (uptime_seconds_ && !sample.starts_count_from_boot)) return;
  for (const Task& task : sample.tasks) {
    if (task.start_seconds) tasks_[task.id].birth_seconds = *task.start_seconds - *first;
  }
  const Gauge* host_uptime = sample.starts_count_from_boot ? latest(GaugeKind::host_uptime_seconds) : nullptr;
  const double now = sample.starts_count_from_boot ? (host_uptime != nullptr ? host_uptime->value : 0) : 0;
  uptime_seconds_ = std::max(now, *last) - *first;
}

void OsFacts::add_cpu_use(const OsSample& sample, const OsSample* first_of_kind) {
  HashMap<uint32_t, const Task*> earlier;
  if (first_of_kind != &sample) {
    for (const Task& task : first_of_kind->tasks) earlier.emplace(task.id, &task);
  }
  const auto interval = seconds_between(*first_of_kind, sample);
  for (const Task& task : sample.tasks) {
    // The row with the process's own id can hold the figures of all its threads together.
    if (task.id == process_.pid) continue;
    TaskFacts& facts = tasks_[task.id];
    if (facts.latest == nullptr || task.cpu_share || task.run_queue_seconds) {
      facts.latest = &task;
      facts.latest_path = sample.origin.path;
    }
    facts.samples += task.is_runnable ? 1 : 0;
    facts.runnable_samples += task.is_runnable == true ? 1 : 0;
    if (task.cpu_share) facts.cpu_share = task.cpu_share;
    const auto* found = find_in(earlier, task.id);
    const Task before = found != nullptr ? **found : Task{};
    const double used = task.cpu_seconds.value_or(0) - before.cpu_seconds.value_or(0);
    if (const double queued = task.run_queue_seconds.value_or(0) - before.run_queue_seconds.value_or(0); queued > 0) {
      facts.queued_share = queued / (queued + std::max(used, 0.0));
    }
    if (!before.cpu_seconds || !task.cpu_seconds) continue;
    facts.has_run |= used != 0;
    // The clock in `top` counts whole seconds.
    constexpr double shortest_interval = 2;
    if (interval && std::abs(*interval) >= shortest_interval) facts.cpu_share = std::clamp(used / *interval, 0.0, 1.0);
  }
}

const TaskFacts* OsFacts::task(std::optional<uint32_t> native_id) const {
  return native_id ? find_in(tasks_, *native_id) : nullptr;
}

std::vector<const Gauge*> OsFacts::readings(GaugeKind kind) const {
  std::vector<const Gauge*> found;
  for (const OsSample* sample : process_.os_samples) {
    for (const Gauge& gauge : sample->gauges) {
      if (gauge.kind == kind) found.push_back(&gauge);
    }
  }
  return found;
}

const Gauge* OsFacts::latest(GaugeKind kind) const {
  const auto found = readings(kind);
  return found.empty() ? nullptr : found.back();
}

const Gauge* OsFacts::lowest(GaugeKind kind) const {
  const auto found = readings(kind);
  return found.empty() ? nullptr : std::ranges::min(found, {}, &Gauge::value);
}

}  // namespace culprit
