#include <fmt/core.h>

#include "analysis/finalizers.h"
#include "base/wording.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

// Every process grows while it warms up, and so does a cache until it is full.
std::optional<Judgement> judge_growth(const LiveSet& live, const MemoryFacts& memory) {
  const LiveSet::Growth& growth = *live.growth;
  const double seconds = growth.seconds.value_or(0);
  const std::optional<double> limit = memory.timeline.max_heap_bytes();
  // A heap that was filled at once, and has been too small ever since.
  const bool is_start_up = growth.share_of_log < 0.2 && seconds < 10 * seconds_per_minute;
  if (is_start_up) return std::nullopt;
  if (memory.is_heap_full()) return Judgement{Severity::critical, Confidence::high};
  const double risen = live.bytes - growth.from_bytes;
  const bool is_long = seconds >= seconds_per_hour;
  // Below a minute, a rise that leaves room says nothing.
  const auto remark = growth.seconds < seconds_per_minute && growth.seconds ? std::nullopt : std::optional(Judgement{});
  if (!limit) return is_long && risen >= growth.from_bytes / 2 ? Judgement{Severity::warning, Confidence::low} : remark;
  if (risen < 0.1 * *limit) return std::nullopt;
  const bool will_fill = is_long && live.seconds_until(limit) <= 5 * seconds;
  return live.bytes >= *limit / 2 || will_fill
             ? Judgement{Severity::warning, is_long ? Confidence::high : Confidence::medium}
             : remark;
}

// Arrays, strings and map nodes top every histogram. The application's class that grows with them is what holds them.
std::optional<ClassGrowth> name_growing_classes(const MemoryFacts& memory, bool has_grown, Finding& finding) {
  const std::vector<ClassGrowth> rows = memory.classes(EvidenceKind::histogram, has_grown);
  const bool shows_growth = memory.reports(EvidenceKind::histogram).size() > 1;
  if (rows.empty() || rows.front().more_bytes <= 0) return std::nullopt;
  const auto describe_row = [&](const ClassGrowth& row) {
    return fmt::format("{}{} instances, {}",
                       format_count(static_cast<size_t>(std::max<int64_t>(row.more_instances, 0))),
                       shows_growth ? " more" : "", format_bytes(static_cast<double>(row.more_bytes)));
  };
  finding.cite(rows.front().quote(), describe_row(rows.front()));
  constexpr int64_t fewest_instances = 100;
  const auto own = std::ranges::find_if(rows, [](const ClassGrowth& row) {
    return !is_jdk_class(row.now->name.view()) && row.more_instances >= fewest_instances;
  });
  if (own == rows.end()) return std::nullopt;
  finding.cite(own->quote(), describe_row(*own));
  // In one histogram, the most numerous class may as well be a cache that is doing its job.
  if (!shows_growth) return std::nullopt;
  finding.blame(CulpritKind::type, own->now->name.view());
  return *own;
}

Finding& add_leak_finding(Judgement judgement, const Facts& facts, Findings& findings) {
  Finding& finding = findings.emplace_back();
  finding.judgement = judgement;
  finding.is_gradual = true;
  finding.brings = Condition::heap_filling;
  finding.remedy =
      "Find what still refers to the objects that pile up, usually a map, list, listener or `ThreadLocal`, and remove "
      "them when they are done with, or bound it.";
  finding.gaps.push_back(facts.memory().reports(EvidenceKind::histogram).size() > 1 ? heap_dump_gap(facts)
                                                                                    : histograms_gap(facts));
  return finding;
}

void report_live_set(const LiveSet& live, Judgement judgement, const Facts& facts, Findings& findings) {
  const MemoryFacts& memory = facts.memory();
  const std::optional<double> limit = memory.timeline.max_heap_bytes();
  Finding& finding = add_leak_finding(judgement, facts, findings);
  finding.title = fmt::format("the live heap has grown from {} to {}{}", format_bytes(live.growth->from_bytes),
                              format_bytes(live.bytes), limit ? " of " + format_bytes(*limit) : "");
  if (const auto rate = live.bytes_per_second()) finding.title += ", at " + format_byte_rate(*rate);
  finding.explanation =
      fmt::format("The least in use after a collection began to rise {}, and has not levelled off{}.",
                  when(live.growth->since, memory.timeline), memory.is_heap_full() ? " below the top of the heap" : "");
  finding.cite(quote_of(live.growth->since), "then");
  finding.cite(quote_of(live.latest), "now");
  if (const auto growing = name_growing_classes(memory, true, finding))
    finding.title += fmt::format(", as {} objects pile up", code(simple_class_name(growing->now->name.view())));
  if (const auto left = live.seconds_until(limit))
    finding.effects.push_back("the heap will be full in about " + format_duration(*left));
  if (live.growth->seconds < 10 * seconds_per_minute)
    finding.notes.emplace_back("over so short a time, a cache that is still filling would look alike");
}

// Histograms hold no times, and not the size of the heap.
void report_histograms(const Facts& facts, Findings& findings) {
  const auto tables = facts.memory().reports(EvidenceKind::histogram);
  const std::vector<ClassGrowth> rows = facts.memory().classes(EvidenceKind::histogram);
  double bytes = 0;
  double more_bytes = 0;
  for (const ClassGrowth& row : rows) {
    bytes += static_cast<double>(row.now->bytes);
    more_bytes += static_cast<double>(row.more_bytes);
  }
  if (tables.size() < 2 || more_bytes < bytes / 4) return;
  const bool is_full = facts.memory().is_heap_full();
  Finding& finding =
      add_leak_finding(is_full ? Judgement{Severity::warning, Confidence::medium} : Judgement{}, facts, findings);
  const auto growing = name_growing_classes(facts.memory(), false, finding);
  finding.title = fmt::format(
      "the heap grew by {} between the histograms{}", format_bytes(more_bytes),
      growing ? fmt::format(", as {} objects piled up", code(simple_class_name(growing->now->name.view()))) : "");
  finding.explanation = is_full ? "It is now full." : "Histograms cannot show whether it will level off.";
  if (facts.memory().timeline.events.empty())
    finding.gaps = {{"Does the live heap keep growing?", gc_logging_command(facts)}};
}

}  // namespace

void check_memory_leak(const Facts& facts, Findings& findings) {
  const MemoryFacts& memory = facts.memory();
  // Objects that wait for a finalizer are garbage, not a leak, and the classes that they hold are innocent.
  if (finalizer_backlog_of(facts)) return;

  const auto judgement = memory.heap && memory.heap->growth ? judge_growth(*memory.heap, memory) : std::nullopt;
  if (judgement) return report_live_set(*memory.heap, *judgement, facts, findings);
  report_histograms(facts, findings);
}

}  // namespace culprit
