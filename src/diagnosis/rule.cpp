#include "diagnosis/rule.h"

#include <array>
#include <initializer_list>

#include "base/scan.h"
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
      {.id = "deadlock", .jvm = check_deadlock, .go = check_go_deadlock},
      {.id = "class-init-deadlock", .jvm = check_class_init_deadlock},
      {.id = "pool-starvation", .jvm = check_pool_starvation, .go = check_go_pool_starvation},
      {.id = "virtual-thread-pinning", .jvm = check_virtual_thread_pinning},
      {.id = "stuck-io", .jvm = check_stuck_io, .go = check_stuck_io},
      {.id = "hot-loop", .jvm = check_hot_loop},
      {.id = "lock-convoy", .jvm = check_lock_convoy, .go = check_lock_convoy},
      {.id = "resource-pool-exhausted", .jvm = check_resource_pool_exhausted, .go = check_go_pool_exhausted},
      {.id = "thread-leak", .jvm = check_thread_leak, .go = check_locked_thread_leak, .history = check_watched_threads},
      {.id = "thread-explosion", .go = check_thread_explosion},
      {.id = "idle-os-threads", .go = check_idle_os_threads},
      {.id = "goroutine-leak", .go = check_goroutine_leak},
      {.id = "descriptor-leak", .history = check_descriptor_leak},
      {.id = "finalizer-backlog", .jvm = check_finalizer_backlog},
      {.id = "memory-leak", .jvm = check_memory_leak, .go = check_go_memory_leak, .history = check_watched_memory},
      {.id = "classloader-leak", .jvm = check_classloader_leak, .history = check_watched_classes},
      {.id = "gc-thrash", .jvm = check_gc_thrash, .go = check_go_gc_thrash, .history = check_watched_thrash},
      {.id = "humongous-allocation", .jvm = check_humongous_allocation},
      {.id = "evacuation-failure", .jvm = check_evacuation_failure},
      {.id = "concurrent-mode-failure", .jvm = check_concurrent_mode_failure},
      {.id = "degenerated-gc", .jvm = check_degenerated_gc},
      {.id = "allocation-stall", .jvm = check_allocation_stall},
      {.id = "metaspace-gc", .jvm = check_metaspace_gc},
      {.id = "explicit-gc", .jvm = check_explicit_gc},
      {.id = "long-gc-pause", .jvm = check_long_gc_pause},
      {.id = "slow-safepoint", .jvm = check_slow_safepoint, .history = check_watched_safepoints},
      {.id = "out-of-memory", .jvm = check_out_of_memory},
      {.id = "jvm-crash", .jvm = check_jvm_crash},
      {.id = "go-crash", .go = check_go_crash},
      {.id = "heap-waste", .jvm = check_heap_waste},
      {.id = "cpu-starvation",
       .jvm = check_cpu_starvation,
       .go = check_cpu_starvation,
       .history = check_watched_throttling},
  });
  return rules;
}

std::string_view rule_summary(std::string_view id) { return before(after(rule_page(id).value_or(""), "\n\n"), "\n"); }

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
