#include "capture/hotspot/delay.h"

#include <fmt/core.h>

#include <algorithm>

namespace culprit::hotspot {
namespace {

// Names come from the process, and must not pass for lines or fields of their own.
std::string without(std::string text, std::string_view marks) {
  const auto is_unwanted = [&](char c) {
    return static_cast<unsigned char>(c) < ' ' || marks.find(c) != std::string_view::npos;
  };
  std::ranges::replace_if(text, is_unwanted, '_');
  return text;
}

std::string place_text(const SourcePlace& place) {
  std::string where = place.is_native      ? "Native Method"
                      : place.file.empty() ? "Unknown Source"
                                           : without(place.file, "():");
  if (place.line && !place.file.empty()) where += fmt::format(":{}", *place.line);
  return fmt::format("{}({})", without(place.function, "()"), where);
}

std::string frame_note(const NamedFrame& frame) {
  if (frame.place.is_native) return "";
  return frame.is_inlined  ? " inlined"
         : frame.tier == 0 ? " interpreted"
                           : fmt::format(" compiled at tier {}", frame.tier);
}

std::string delay_text(const Delay& delay) {
  const DelayTimes& times = delay.times;
  const Whereabouts& where = delay.whereabouts;
  std::string text = fmt::format("\nLate thread: \"{}\" nid={}", without(delay.identity.name, ""), delay.native_id);
  if (delay.identity.id != 0) text += fmt::format(" id={}", delay.identity.id);
  text += fmt::format(" at={:.3f} seconds={:.3f} ended={} for={}", delay.at_seconds, times.seconds,
                      delay.has_ended ? "yes" : "no", name_of(delay.request));
  if (!delay.operation.empty()) text += " operation=" + without(delay.operation, " \"");
  text += fmt::format("\n  Spent: user={:.2f} kernel={:.2f} queued={:.2f} blocked={:.2f} major_faults={}\n",
                      times.user_seconds, times.kernel_seconds, times.queued_seconds, times.blocked_seconds,
                      times.major_faults);
  text += fmt::format("  Running: code={} loop={}", delay.is_in_vm ? "vm" : "java", name_of(where.basis));
  if (!where.stub.empty()) text += " stub=" + without(where.stub, " ");
  text += '\n';
  if (where.frames.empty() && !delay.obstacle.empty())
    text += fmt::format("  No stack: {}\n", without(delay.obstacle, ""));
  for (const SourcePlace& candidate : where.candidates) text += fmt::format("    perhaps {}\n", place_text(candidate));
  for (const NamedFrame& frame : where.frames)
    text += fmt::format("    at {}{}\n", place_text(frame.place), frame_note(frame));
  return text;
}

}  // namespace

std::string watch_text(const WatchSummary& summary, const std::vector<Delay>& delays) {
  std::string text = fmt::format("Safepoint watch: format=1 pid={} jvm={} seconds={:.3f}", summary.pid,
                                 without(summary.version, " "), summary.seconds);
  if (summary.polls_in_counted_loops)
    text += fmt::format(" counted_loop_polls={}", *summary.polls_in_counted_loops ? "yes" : "no");
  text += fmt::format(" own_cpu={:.4f} stops={} longest_stop={:.6f}\n", summary.cpu_seconds, summary.stops,
                      summary.longest_stop_seconds);
  for (const Delay& delay : delays) text += delay_text(delay);
  return text + "\nEnd of safepoint watch\n";
}

}  // namespace culprit::hotspot
