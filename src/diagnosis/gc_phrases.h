// Pieces of sentences about collections.
#pragma once

#include <string>

#include "analysis/facts.h"
#include "analysis/gc_figures.h"
#include "diagnosis/finding.h"

namespace culprit {

// Logs are too large to keep as text, so these restate the line in one form.
Quote quote_of(const LoggedEvent& event);
Quote quote_of(const LoggedSafepoint& safepoint, const GcTimeline& timeline);

// "at 2030-01-01 10:00:00 UTC", "at 35 s of uptime", or "at line 12" in a log without times.
std::string when(const LoggedEvent& event, const GcTimeline& timeline);

// The events that satisfy a test, and what they cost.
struct Toll {
  std::vector<LoggedEvent> events;
  LoggedEvent longest;
  double seconds = 0;
  double worst_share = 0;
};

template <class Predicate>
Toll toll_of(const GcTimeline& timeline, Predicate counts) {
  Toll toll;
  std::vector<Loss> losses;
  for (const LoggedEvent& event : timeline.events) {
    if (!event->is_pause() || !counts(*event.entry)) continue;
    if (toll.events.empty() || event->pause_seconds > toll.longest->pause_seconds) toll.longest = event;
    toll.events.push_back(event);
    toll.seconds += event->pause_seconds;
    losses.push_back({event->start_seconds, event->pause_seconds});
  }
  toll.worst_share = worst_share(losses, timeline);
  return toll;
}

// The pauses that a humongous allocation started, and the full collections that it then needed.
Toll humongous_toll(const GcTimeline& timeline);

// A warning if the pauses cost real time, a remark if they cost some, and nothing below that.
std::optional<Judgement> judge_toll(const Toll& toll);
// "They took 3.2 s in all, up to 12% of the time; the longest took 800 ms."
std::string describe_toll(const Toll& toll);

inline constexpr std::string_view heap_leak_remedy =
    "Find what still refers to the objects that pile up, usually a map, list, listener or `ThreadLocal`, and remove "
    "them when they are done with, or bound it.";
inline constexpr std::string_view loader_leak_remedy =
    "Reuse loaders and generated classes. Otherwise find what outlives them: a thread, a `ThreadLocal`, a JDBC "
    "driver, a listener or a static cache.";
inline constexpr std::string_view thrash_remedy_as_effect =
    "Fix the cause above; a larger heap only puts this off. Restart to recover.";

Gap loader_stats_gap(const Facts& facts);
Gap heap_dump_gap(const Facts& facts);
Gap histograms_gap(const Facts& facts);
// Turns on GC and safepoint logging: at once from JDK 9, and at the next start before that.
std::string gc_logging_command(const Facts& facts);

}  // namespace culprit
