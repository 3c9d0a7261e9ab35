#include "analysis/jfr/recording_facts.h"

#include <fmt/core.h>

#include "base/scan.h"

namespace culprit {

RecordingFacts::RecordingFacts(const Process& process) {
  for (const VmReport* report : process.vm_reports) {
    if (report->recording == nullptr) continue;
    for (const RecordingPart& part : report->recording->parts) parts.push_back(&part);
  }
  arrange(process);
}

RecordingFacts::RecordingFacts(const Process& process, const EventFilter& filter) {
  for (const VmReport* report : process.vm_reports) {
    if (report->recording == nullptr) continue;
    const bool is_exact = std::ranges::none_of(report->recording->parts, &RecordingPart::has_estimates);
    if (report->recording->has_tallies && (is_exact || filter.most_tallied > 0) && !filter.is_selective() && !filter.listed_type) {
      for (const RecordingPart& part : report->recording->parts) parts.push_back(&part);
    } else {
      std::ranges::move(report->recording->read_again(filter), std::back_inserter(read_again_));
    }
  }
  for (RecordingPart& part : read_again_) parts.push_back(&part);
  arrange(process);
}

void RecordingFacts::arrange(const Process& process) {
  for (const VmReport* report : process.vm_reports) {
    if (report->recording == nullptr) continue;
    if (report->start_time) start_time = report->start_time->seconds;
    if (report->recording->processors) processors = report->recording->processors;
    if (report->recording->carrier_parallelism) carrier_parallelism = report->recording->carrier_parallelism;
  }
  if (parts.empty()) return;
  // Two dumps of one recording hold the same parts. Of a part that was still being written, the longer copy stays.
  std::ranges::stable_sort(parts, {}, [](const RecordingPart* part) { return std::pair(part->from, -part->to); });
  const auto is_same = [](const RecordingPart* one, const RecordingPart* other) { return one->from == other->from; };
  parts.erase(std::unique(parts.begin(), parts.end(), is_same), parts.end());
  from = to = unbroken_since = parts.front()->from;
  for (const RecordingPart* part : parts) {
    if (part->from > to + 1) unbroken_since = part->from;
    seconds += std::max(part->to - std::max(to, part->from), 0.0);
    to = std::max(to, part->to);
  }
}

const EventSetting* RecordingFacts::setting(EventKind kind) const {
  // The part that is written after a recording has stopped says that everything is off.
  const EventSetting* latest = nullptr;
  for (const RecordingPart* part : parts) {
    const auto* stated = find_in(part->settings, kind);
    if (stated != nullptr && (latest == nullptr || stated->is_on)) latest = stated;
  }
  return latest;
}

Quote RecordingFacts::quote(double time, std::string_view text, std::string brief) const {
  const auto next = std::ranges::upper_bound(parts, time, {}, &RecordingPart::from);
  return {(*(next == parts.begin() ? next : next - 1))->path, 0, fmt::format("{} {}", format_instant(time), text),
          std::move(brief)};
}

Quote RecordingFacts::quote(double time, const Frame& frame) const {
  const std::string instant = format_instant(time);
  return quote(time, "at " + frame.text(),
               fmt::format("{} at {}", before(after(instant, " "), "."), frame.short_text()));
}

std::optional<Depth> site_in(const Stack& stack, Activities& activities, Depth from) {
  std::optional<Depth> library;
  std::optional<Depth> first;
  for (Depth depth = from; depth < stack.frames.size(); ++depth) {
    const FrameFacts& known = activities.of(*stack.frames[depth]);
    if (known.is_glue) continue;
    // What lies below a pool's loop only started the thread.
    if (first && has_any(known.marks, Mark::worker)) break;
    if (known.library == nullptr) return depth;
    if (!library && !known.is_jdk()) library = depth;
    if (!first) first = depth;
  }
  if (!first && from < stack.frames.size()) return from;
  return library ? library : first;
}

std::optional<Depth> depth_in(const Stack& stack, Symbol function) {
  const auto found = std::ranges::find(stack.frames, function, &Frame::function);
  return found == stack.frames.end() ? std::nullopt : std::optional(static_cast<Depth>(found - stack.frames.begin()));
}

Depth past_constructors_of(std::string_view class_name, const Stack& stack) {
  const auto outermost = std::find_if(stack.frames.rbegin(), stack.frames.rend(), [&](const Frame* frame) {
    return frame->function.view().starts_with(class_name) &&
           frame->function.view().substr(class_name.size()) == ".<init>";
  });
  return static_cast<Depth>(stack.frames.rend() - outermost);
}

}  // namespace culprit
