#include "diagnosis/gc_phrases.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/wording.h"
#include "diagnosis/commands.h"
#include "model/recording.h"

namespace culprit {

namespace {

// A recording has no lines, so there the time says which event is meant.
Quote quote_in(const GcLog& log, uint32_t line, double seconds, const std::string& text) {
  if (!log.is_recorded) return {log.origin.path, line, text};
  const std::string instant = format_instant(log.start_time.value_or(Timestamp{}).seconds + seconds);
  return {log.origin.path, line, instant + " " + text, fmt::format("{} {}", before(after(instant, " "), "."), text)};
}

}  // namespace

Quote quote_of(const LoggedEvent& event) {
  std::string text(name_of(event->kind));
  if (!event->cause.empty()) text += fmt::format(" ({})", event->cause.view());
  if (event->after) text += fmt::format(" {} -> {}", format_bytes(*event->before), format_bytes(*event->after));
  if (event->is_pause()) text += " in " + format_duration(event->pause_seconds);
  return quote_in(*event.log, event->line, event->start_seconds, text);
}

Quote quote_of(const LoggedSafepoint& safepoint, const GcTimeline& timeline) {
  const Symbol operation = timeline.operation_of(safepoint);
  const double reaching = safepoint->reaching_seconds.value_or(0);
  return quote_in(
      *safepoint.log, safepoint->line, safepoint->start_seconds,
      fmt::format("{}: {} to reach, {} in it", operation.empty() ? "safepoint" : operation.view(),
                  format_duration(reaching), format_duration(std::max(0.0, safepoint->total_seconds - reaching))));
}

std::string when(const LoggedEvent& event, const GcTimeline& timeline) {
  if (const auto wall = timeline.wall_time(event->start_seconds)) return "at " + format_timestamp(*wall);
  return timeline.clock == LogClock::none ? fmt::format("at line {}", event->line)
                                          : fmt::format("at {} of uptime", format_duration(event->start_seconds));
}

Toll humongous_toll(const GcTimeline& timeline) {
  if (timeline.collector != Collector::g1) return {};
  bool is_pending = false;
  return toll_of(timeline, [&](const GcEvent& event) {
    if (event.kind == GcKind::full) return std::exchange(is_pending, false) && trigger_of(event) == Trigger::heap;
    if (event.kind != GcKind::young && event.kind != GcKind::mixed) return false;
    return is_pending = event.cause.view() == "G1 Humongous Allocation";
  });
}

std::optional<Judgement> judge_toll(const Toll& toll) {
  if (toll.events.empty()) return std::nullopt;
  constexpr double costly_share = 0.05;
  constexpr size_t habit = 5;
  const auto is_long = [](const LoggedEvent& event) { return event->pause_seconds >= 1; };
  if ((toll.worst_share >= costly_share && toll.events.size() >= habit) ||
      std::ranges::count_if(toll.events, is_long) >= 2 || toll.longest->pause_seconds >= 5) {
    return Judgement{Severity::warning, Confidence::high};
  }
  const bool is_notable =
      is_long(toll.longest) || (toll.worst_share >= costly_share / 5 && toll.events.size() >= habit);
  return is_notable ? std::optional(Judgement{Severity::info, Confidence::high}) : std::nullopt;
}

std::string describe_toll(const Toll& toll) {
  if (toll.events.size() == 1) return fmt::format("It took {}.", format_duration(toll.seconds));
  const std::string share =
      toll.worst_share > 0 ? fmt::format(", up to {} of the time", format_share(toll.worst_share)) : "";
  return fmt::format("They took {} in all{}; the longest took {}.", format_duration(toll.seconds), share,
                     format_duration(toll.longest->pause_seconds));
}

Gap loader_stats_gap(const Facts& facts) {
  return {
      "Which loaders multiply?",
      fmt::format("for i in 1 2; do jcmd {} VM.classloader_stats > loaders-$i.txt; sleep 600; done", pid_of(facts))};
}

Gap heap_dump_gap(const Facts& facts) {
  return {
      "What keeps these objects alive? A heap dump pauses the process, and holds its secrets.",
      capture_command(facts, "--heap").value_or(fmt::format("jcmd {} GC.heap_dump /tmp/heap.hprof", pid_of(facts)))};
}

Gap histograms_gap(const Facts& facts) {
  if (facts.process().captured_pid) return heap_dump_gap(facts);
  return {"Which classes fill the heap? Each histogram costs a full collection.",
          fmt::format("for i in 1 2; do jcmd {} GC.class_histogram > histogram-$i.txt; sleep 60; done", pid_of(facts))};
}

std::string gc_logging_command(const Facts& facts) {
  if (facts.process().runtime.java_release.value_or(9) < 9)
    return "java -Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintGCApplicationStoppedTime ...";
  return fmt::format("jcmd {} VM.log output=/tmp/gc.log 'what=gc*,safepoint' decorators=time,uptime,tags",
                     pid_of(facts));
}

}  // namespace culprit
