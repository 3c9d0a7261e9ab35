#include "analysis/jfr/recorded_queues.h"
#include "view/page/flame.h"
#include "view/page/page_parts.h"

namespace culprit {

std::vector<std::pair<Flame, FlameBuilder>> recorded_stacks(const RecordingFacts& recording, Activities& activities) {
  FlameBuilder cpu;
  FlameBuilder allocation;
  FlameBuilder locks;
  FlameBuilder pinning;
  FlameBuilder starts;
  for (const RecordingPart* part : recording.parts) {
    for (const auto& [kind, stack, subject, totals] : part->stack_tallies) {
      if (kind == EventKind::sample) cpu.add(*stack, static_cast<double>(totals.count));
      if (kind == EventKind::allocation) allocation.add(*stack, totals.bytes);
      if (kind == EventKind::pin) pinning.add(*stack, totals.seconds);
      const bool is_wait = kind == EventKind::monitor_entry || kind == EventKind::park;
      if (is_wait && doing_in(kind, *stack, activities) == Doing::locking) locks.add(*stack, totals.seconds);
    }
    for (const ThreadEvent& start : part->thread_starts) starts.add(*start.stack, 1);
  }
  std::vector<std::pair<Flame, FlameBuilder>> flames;
  const auto add = [&](FlameBuilder& builder, Flame titled) {
    if (!builder.stacks().empty()) flames.emplace_back(std::move(titled), std::move(builder));
  };
  add(cpu, {"cpu", "CPU samples"});
  add(allocation, {"allocation", "Allocation", Unit::bytes});
  add(locks, {"locks", "Waits for locks", Unit::seconds});
  for (auto& flame : flames) flame.first.title += recording.has_estimates() ? ", estimated" : "";
  add(pinning, {"pinning", "Carriers pinned", Unit::seconds});
  add(starts, {"thread-starts", "Threads started"});
  return flames;
}

std::optional<RecordingPage> recording_page_of(const Facts& facts, const JfrQuery& query) {
  check_query(query);
  std::optional<RecordingPage> page;
  std::vector<Table> tables = jfr_tables(facts, query, [&](const RecordingFacts& selected) {
    std::vector<Flame>& flames = page.emplace().flames;
    if (!query.event_pattern.empty()) return;
    for (auto& [titled, builder] : recorded_stacks(selected, facts.activities()))
      flames.push_back(std::move(builder).finish(std::move(titled), facts.activities()));
  });
  if (page) page->tables = std::move(tables);
  return page;
}

}  // namespace culprit
