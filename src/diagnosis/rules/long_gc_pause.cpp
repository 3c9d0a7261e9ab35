#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {

void check_long_gc_pause(const Facts& facts, Findings& findings) {
  const MemoryFacts& memory = facts.memory();
  const Collector collector = memory.timeline.collector;
  const bool has_last_resort =
      collector == Collector::cms || collector == Collector::g1 || collector == Collector::shenandoah;
  // The pauses that have a reason of their own are left to the rules that know it.
  const Toll toll = toll_of(memory.timeline, [&](const GcEvent& event) {
    const bool is_failure = event.failure == GcFailure::evacuation || event.kind == GcKind::degenerated ||
                            (event.kind == GcKind::full && (has_last_resort || memory.thrashing));
    return event.pause_seconds >= 1 && trigger_of(event) == Trigger::heap && !is_failure && !lacks_cpu(event);
  });
  if (toll.events.empty()) return;
  // A throughput collector pauses for a second or two by design.
  constexpr double outage_seconds = 5;
  Finding& finding = findings.emplace_back();
  finding.judgement = {toll.longest->pause_seconds >= outage_seconds ? Severity::warning : Severity::info,
                       Confidence::high};
  finding.title = fmt::format("{} took a second or more, up to {}", counted(toll.events.size(), "pause"),
                              format_duration(toll.longest->pause_seconds));
  finding.explanation = fmt::format("The longest was a {} pause {}. {}", name_of(toll.longest->kind),
                                    when(toll.longest, memory.timeline), describe_toll(toll));
  finding.remedy = toll.longest->kind == GcKind::full
                       ? "A full collection takes time in proportion to the live heap. If that is too long, use a "
                         "concurrent collector such as G1 or ZGC."
                       : "Such a pause takes time in proportion to what survives it. Make the young generation "
                         "smaller, and give the collector more cores.";
  finding.follows = {Condition::heap_full, Condition::heap_filling};
  finding.cite(quote_of(toll.longest), "the longest");
}

}  // namespace culprit
