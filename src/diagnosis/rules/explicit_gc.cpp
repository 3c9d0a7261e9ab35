#include <fmt/core.h>

#include "base/wording.h"
#include "diagnosis/commands.h"
#include "diagnosis/gc_phrases.h"
#include "diagnosis/jfr_phrases.h"
#include "diagnosis/phrases.h"
#include "diagnosis/rules/rules.h"

namespace culprit {
namespace {

// A dump can catch the caller, because it waits for the collection to end.
const Sighting* find_gc_caller(const Facts& facts) {
  if (facts.primary() == nullptr) return nullptr;
  for (const Snapshot& snapshot : facts.primary()->snapshots) {
    for (const Sighting* thread : snapshot.threads) {
      if (thread->function(thread->activity->call).view() == "java.lang.Runtime.gc") return thread;
    }
  }
  return nullptr;
}

// The commonest caller in a recording, and how many of the calls it made.
bool name_recorded_gc_caller(const Facts& facts, Finding& finding) {
  const RecordingFacts recording(facts.process());
  const auto calls = recording.waits(EventKind::gc_request);
  Groups<const Frame*, std::vector<const TimedEvent*>> callers;
  for (const TimedEvent* call : calls) {
    const Stack& stack = *call->stack;
    // Below `Runtime.gc` and `System.gc`.
    const auto asks = std::ranges::find_if(stack.frames, [](const Frame* frame) { return frame->method() != "gc"; });
    if (const auto depth = site_in(stack, facts.activities(), static_cast<Depth>(asks - stack.frames.begin())))
      callers[stack.frames[*depth]].push_back(call);
  }
  const auto* most = heaviest_in(callers, [](const auto& some) { return some.size(); });
  if (most == nullptr) return false;
  const TimedEvent& call = *most->second.back();
  finding.title += "; it is called in " + method_of(most->first);
  finding.cite(recording.quote(call.time, *most->first),
               fmt::format("made {} of {}", format_count(most->second.size()), counted(calls.size(), "recorded call")));
  finding.blame(most->first);
  const auto reserves = [](const Frame* frame) { return frame->function.view() == "java.nio.Bits.reserveMemory"; };
  if (std::ranges::any_of(call.stack->frames, reserves))
    finding.remedy =
        "The JDK calls it when direct buffers reach their limit. Reuse them, or raise `-XX:MaxDirectMemorySize`.";
  return true;
}

bool comes_hourly(const Toll& toll) {
  if (toll.events.size() < 2) return false;
  const double period = (toll.events.back()->start_seconds - toll.events.front()->start_seconds) /
                        static_cast<double>(toll.events.size() - 1);
  return std::abs(period - seconds_per_hour) < seconds_per_minute;
}

}  // namespace

void check_explicit_gc(const Facts& facts, Findings& findings) {
  const GcTimeline& timeline = facts.memory().timeline;
  const Toll toll = toll_of(timeline, [](const GcEvent& event) {
    return event.kind == GcKind::full && trigger_of(event) == Trigger::application;
  });
  const auto judgement = judge_toll(toll);
  if (!judgement) return;
  Finding& finding = findings.emplace_back();
  finding.judgement = *judgement;
  finding.title = fmt::format("`System.gc()` has forced {}, pausing the application for {}",
                              counted(toll.events.size(), "full collection"), format_duration(toll.seconds));
  finding.explanation = describe_toll(toll);
  finding.cite(quote_of(toll.longest), "the longest");
  const bool can_be_concurrent = timeline.collector == Collector::g1 || timeline.collector == Collector::cms;
  finding.remedy =
      timeline.collector == Collector::openj9 ? "Remove the call, or add `-Xdisableexplicitgc`."
      : can_be_concurrent
          ? "Remove the call, or add `-XX:+ExplicitGCInvokesConcurrent`."
          : "Remove the call. `-XX:+DisableExplicitGC` stops it too, but direct buffers rely on it when they run out.";
  if (comes_hourly(toll))
    finding.notes.emplace_back(
        "they come once an hour, which is RMI's distributed collection (`sun.rmi.dgc.server.gcInterval`)");
  const bool is_recorded = name_recorded_gc_caller(facts, finding);
  if (const Sighting* caller = is_recorded ? nullptr : find_gc_caller(facts)) {
    finding.title += "; it is called" + in_site(*caller);
    finding.cite(*caller, caller->activity->site(), "the call");
    finding.blame(caller->site());
  } else if (!is_recorded && facts.process().runtime.java_release >= 17) {
    finding.gaps.push_back(recording_gap(facts, "Which code calls it?", EventKind::gc_request));
  }
  finding.blame(CulpritKind::frame, "java.lang.System.gc");
}

}  // namespace culprit
