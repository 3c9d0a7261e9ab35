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
      {.id = "finalizer-backlog", .check_process = check_finalizer_backlog},
      {.id = "memory-leak", .check_process = check_memory_leak},
      {.id = "classloader-leak", .check_process = check_classloader_leak},
      {.id = "gc-thrash", .check_process = check_gc_thrash},
      {.id = "humongous-allocation", .check_process = check_humongous_allocation},
      {.id = "evacuation-failure", .check_process = check_evacuation_failure},
      {.id = "concurrent-mode-failure", .check_process = check_concurrent_mode_failure},
      {.id = "degenerated-gc", .check_process = check_degenerated_gc},
      {.id = "allocation-stall", .check_process = check_allocation_stall},
      {.id = "metaspace-gc", .check_process = check_metaspace_gc},
      {.id = "explicit-gc", .check_process = check_explicit_gc},
      {.id = "long-gc-pause", .check_process = check_long_gc_pause},
      {.id = "slow-safepoint", .check_process = check_slow_safepoint},
      {.id = "out-of-memory", .check_process = check_out_of_memory},
      {.id = "jvm-crash", .check_process = check_jvm_crash},
      {.id = "heap-waste", .check_process = check_heap_waste},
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
