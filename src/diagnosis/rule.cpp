#include "diagnosis/rule.h"

#include <array>
#include <initializer_list>

#include "diagnosis/rules/rules.h"

namespace culprit {

std::vector<const Snapshot*> Moment::recent() const {
  constexpr size_t most_earlier_dumps = 4;
  std::vector<const Snapshot*> snapshots;
  for (size_t position = now.position - std::min(now.position, most_earlier_dumps); position <= now.position;
       ++position) {
    snapshots.push_back(&series.snapshots[position]);
  }
  return snapshots;
}

bool Moment::can_show_stall() const {
  const auto& start = series.snapshots.front().seconds;
  return now.position > 0 && (!start || !now.seconds || *now.seconds - *start >= stall_seconds);
}

std::span<const Rule> all_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {.id = "deadlock", .check_moment = check_deadlock},
      {.id = "class-init-deadlock", .check_moment = check_class_init_deadlock},
      {.id = "pool-starvation", .check_moment = check_pool_starvation},
      {.id = "virtual-thread-pinning", .check_process = check_virtual_thread_pinning},
      {.id = "stuck-io", .check_moment = check_stuck_io},
      {.id = "hot-loop", .check_moment = check_hot_loop},
      {.id = "lock-convoy", .check_moment = check_lock_convoy},
      {.id = "resource-pool-exhausted", .check_moment = check_resource_pool_exhausted},
      {.id = "thread-leak", .check_process = check_thread_leak},
      {.id = "cpu-starvation", .check_process = check_cpu_starvation},
  });
  return rules;
}

std::optional<std::string_view> rule_page(std::string_view id) {
  static const std::initializer_list<std::pair<std::string_view, std::string_view>> pages{
#include "rule_pages.inc"
  };
  for (const auto& [rule, page] : pages) {
    if (rule == id) return page;
  }
  return std::nullopt;
}

}  // namespace culprit
