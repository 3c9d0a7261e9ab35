#include "capture/hotspot/task_probe.h"

#include <fmt/core.h>

#include "base/scan.h"

namespace culprit::hotspot {

std::optional<int> TaskProbe::native_id_of(int task) const {
  const auto status = target_.read(fmt::format("task/{}/status", task));
  if (!status) return std::nullopt;
  return whole_integer<int>(after_last(status_field(*status, "NSpid"), '\t')).value_or(task);
}

std::optional<int> TaskProbe::task_of(int native_id) {
  if (native_id_of(native_id) == native_id) return native_id;
  if (target_.pid() == target_.inner_pid()) return std::nullopt;
  for (const int task : target_.numbers_in("task")) {
    const auto [known, is_new] = native_ids_.emplace(task, 0);
    if (is_new || known->second == native_id) known->second = native_id_of(task).value_or(0);
    if (known->second == native_id) return task;
  }
  return std::nullopt;
}

std::optional<TaskReading> TaskProbe::read(int task) const {
  const std::string stat = target_.read(fmt::format("task/{}/stat", task)).value_or("");
  // Counted from the state, proc(5)'s field N is at N - 3.
  const auto fields = split_words(after_last(stat, ')'));
  if (fields.size() < 20) return std::nullopt;
  const auto seconds = [&](size_t field) {
    return leading_decimal(fields[field]).value_or(0) / static_cast<double>(sysconf(_SC_CLK_TCK));
  };
  const std::string schedule = target_.read(fmt::format("task/{}/schedstat", task)).value_or("");
  const double nanoseconds = leading_decimal(schedule).value_or(0);
  return TaskReading{.name = std::string(before_last(after(stat, "("), ')')),
                     .state = fields[0].front(),
                     .user_seconds = seconds(11),
                     .kernel_seconds = seconds(12),
                     .queued_seconds = leading_decimal(after(schedule, " ")).value_or(0) / 1e9,
                     .major_faults = whole_integer(fields[9]).value_or(0),
                     .cpu_seconds = nanoseconds > 0 ? std::optional(nanoseconds / 1e9) : std::nullopt,
                     .start_seconds = seconds(19)};
}

std::map<int, TaskReading> TaskProbe::read_all() const {
  std::map<int, TaskReading> readings;
  for (const int task : target_.numbers_in("task")) {
    const auto id = target_.pid() == target_.inner_pid() ? task : native_id_of(task);
    if (auto reading = read(task); id && reading) readings.emplace(*id, std::move(*reading));
  }
  return readings;
}

std::optional<Registers> TaskProbe::faulting_registers(int task) const {
  // `-1 SP PC` for a thread that is blocked, but not in a system call.
  const std::string line = target_.read(fmt::format("task/{}/syscall", task)).value_or("");
  const auto words = split_words(line);
  if (words.size() != 3 || words[0] != "-1") return std::nullopt;
  return Registers{leading_integer(words[2]).value_or(0), leading_integer(words[1]).value_or(0)};
}

}  // namespace culprit::hotspot
